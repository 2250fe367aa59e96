"""A case's prompt as tokens. Only the case is ever cut, and nothing in it acts as a control token."""

import re
from typing import Any, NamedTuple

from sjp_audit.errors import ModelError, describe
from sjp_audit.models.chunking import Tokens
from sjp_audit.models.judges.question import Question
from sjp_audit.models.judges.settings import CASE, JudgeSettings

_MARKUP = re.compile(r"<.+>|\[.+\]")  # Such as `<think>`, which tokenizers do not always mark as special.


class Prompt(NamedTuple):
    tokens: Tokens
    characters_read: int


class Frame(NamedTuple):
    """What stands around every case."""

    before: str
    after: str
    is_chat: bool


def frame_of(question: Question, settings: JudgeSettings, tokenizer: Any) -> Frame:
    """The chat template is rendered once, around a placeholder, so it never gets to interpret a case."""
    is_chat = bool(tokenizer.chat_template) if settings.chat is None else settings.chat
    if is_chat and not tokenizer.chat_template:
        raise ModelError(f"{settings.model} has no chat template. Remove `chat = true`.")
    if not is_chat and (settings.system or settings.chat_options):
        raise ModelError("`system` and `chat_options` need a chat template, and none is in use. Write all in `prompt`.")
    whole = _as_chat(question, settings, tokenizer) if is_chat else question.prompt(CASE)
    if whole.count(CASE) != 1:
        raise ModelError("The chat template drops or repeats the message. Set `chat = false` and write it out.")
    before, _, after = whole.partition(CASE)
    return Frame(before, after, is_chat)


def _as_chat(question: Question, settings: JudgeSettings, tokenizer: Any) -> str:
    try:
        return str(
            tokenizer.apply_chat_template(
                question.messages(CASE), tokenize=False, add_generation_prompt=True, **settings.chat_options
            )
        )
    except Exception as error:
        raise ModelError(
            f"The chat template raised {describe(error)}. Move `system` into `prompt`, or set `chat = false`."
        ) from error


class Prompter:
    """A prompt is tokenized in one piece, as a server would do it. `room` is the most tokens that it may have."""

    def __init__(self, tokenizer: Any, frame: Frame, *, room: int, is_causal: bool) -> None:
        self._tokenizer, self._frame, self._room = tokenizer, frame, room
        opening, closing = special_tokens_around(tokenizer(text="a", return_special_tokens_mask=True))
        # A chat template writes its own, and so may the user. After an end token, a causal model starts a new text.
        written = plain_tokens(tokenizer, frame.before)[: len(opening)] == opening
        self._opening = () if frame.is_chat or written else opening
        self._closing = () if frame.is_chat or is_causal else closing
        self._controls = {
            number
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special or _MARKUP.fullmatch(token.content)
        }
        if (needed := len(self._encode("")[0])) >= room:
            raise ModelError(
                f"The prompt alone takes {needed} of the {max(room, 0)} tokens that there is room for, "
                "which leaves none for the case. Shorten it, or raise `max_tokens`."
            )

    def prompt(self, text: str) -> Prompt:
        tokens, starts = self._encode(text)
        # Tokens can merge differently at the cut, so the shorter text is counted again.
        while (excess := len(tokens) - self._room) > 0:
            text = text[: min(starts[-excess], len(text) - 1) if excess <= len(starts) else 0].rstrip()
            tokens, starts = self._encode(text)
        return Prompt(tokens, len(text))

    def _encode(self, text: str) -> tuple[Tokens, list[int]]:
        """The prompt's tokens, and where in `text` each of those starts that belong to it."""
        first = len(self._frame.before)
        last = first + len(text)
        whole = self._frame.before + text + self._frame.after
        encoded = self._tokenizer(whole, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        tokens: list[int] = []
        starts: list[int] = []
        for token, (start, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True):
            own = whole[max(start, first) : min(end, last)]
            parts = self._as_text(token, whole[start:end]) if token in self._controls and own.strip() else (token,)
            tokens += parts
            if own or first <= start < last:
                starts += [max(start - first, 0)] * len(parts)
        return (*self._opening, *tokens, *self._closing), starts

    def _as_text(self, token: int, source: str) -> Tokens:
        """In two halves. `split_special_tokens` would not do: T5 then finds `</s>` in its ordinary vocabulary."""
        if token == self._tokenizer.unk_token_id and self._tokenizer.unk_token not in source:
            return (token,)
        middle = len(source) - len(source.lstrip()) + len(source.strip()) // 2
        return plain_tokens(self._tokenizer, source[:middle]) + plain_tokens(self._tokenizer, source[middle:])


def plain_tokens(tokenizer: Any, text: str) -> Tokens:
    return tuple(tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])


def special_tokens_around(encoded: Any) -> tuple[Tokens, Tokens]:
    """What the tokenizer put before and after a short text."""
    tokens, added = tuple(encoded["input_ids"]), encoded["special_tokens_mask"]
    return tokens[: added.index(0)], tokens[len(added) - added[::-1].index(0) :]
