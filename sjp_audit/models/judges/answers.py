"""The token sequences with which a model can give each label."""

from typing import Any

from sjp_audit.errors import ModelError
from sjp_audit.models.chunking import Tokens
from sjp_audit.models.judges.prompts import plain_tokens
from sjp_audit.models.judges.question import Question


def answers_of(question: Question, tokenizer: Any, context: str) -> dict[Tokens, int]:
    """Each word with and without a space after `context`, and its label's column.

    No answer begins another, so they exclude each other and their probabilities add up.
    """
    spelled = [
        (tokens, column, word)
        for column, words in enumerate(question.spellings)
        for word in words
        for tokens in (_after(context, space + word, tokenizer) for space in ("", " "))
        if tokens and tokenizer.unk_token_id not in tokens
    ]
    known = {word.casefold() for _, _, word in spelled}
    for word in (word for words in question.spellings for word in words):
        if word.casefold() not in known:
            raise ModelError(f"The model's tokenizer cannot write {word!r}. Choose another word in `label_words`.")
    kept: dict[Tokens, tuple[int, str]] = {}
    for tokens, column, word in sorted(spelled):
        other_column, other_word = next((kept[start] for start in kept if tokens[: len(start)] == start), (None, ""))
        if other_column is None:
            kept[tokens] = column, word
        elif other_column != column:
            raise ModelError(
                f"To this model, {word!r} begins with {other_word!r}, which stands for another label. "
                "Choose `label_words` that begin differently."
            )
    return {tokens: column for tokens, (column, _) in kept.items()}


def _after(context: str, word: str, tokenizer: Any) -> Tokens:
    """On its own, a word would get a space from SentencePiece. That serves only where it merges with the context."""
    before, both = plain_tokens(tokenizer, context), plain_tokens(tokenizer, context + word)
    return both[len(before) :] if both[: len(before)] == before else plain_tokens(tokenizer, word)
