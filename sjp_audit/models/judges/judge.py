"""A local language model as a classifier."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError, describe
from sjp_audit.models import checkpoint
from sjp_audit.models.base import Gradients, Model, ModelOptions, NoGradients
from sjp_audit.models.chunking import Tokens, window_size
from sjp_audit.models.cost import NetworkCost
from sjp_audit.models.device import move_to
from sjp_audit.models.judges.answers import answers_of
from sjp_audit.models.judges.likelihood import CausalReader, Reader, SequenceToSequenceReader
from sjp_audit.models.judges.packing import packed_twin
from sjp_audit.models.judges.prompts import Prompter, frame_of, special_tokens_around
from sjp_audit.models.judges.question import Question, TopTokens
from sjp_audit.models.judges.settings import JudgeSettings
from sjp_audit.models.judges.shared_prefix import PrefixSharingReader, causal_reader
from sjp_audit.models.judges.weights import load_language_model
from sjp_audit.progress import still_working
from sjp_audit.statistics.estimate import Floats

_SAMPLE_CASE, _OTHER_CASE = "A case.", "One more."


class Judge(Model):
    """A label's probability is that of its words as the start of the answer, as a share of all labels' words."""

    def __init__(self, settings: JudgeSettings, task: Task, options: ModelOptions, *, beside: Path) -> None:
        if options.long_text not in (None, "truncate"):
            raise ModelError(f"A judge cannot read by `{options.long_text}`: it cuts long texts. Remove `long_text`.")
        self._question = question = Question(settings, task)
        folder = checkpoint.locate(_anchored(settings.model, beside), allow_pickle=options.allow_pickle)
        network, tokenizer = load_language_model(folder, allow_pickle=options.allow_pickle)
        device = move_to(options.device, network)
        self._network, self._tokenizer = network, tokenizer

        is_causal = not network.config.is_encoder_decoder
        frame = frame_of(question, settings, tokenizer)
        answers = answers_of(question, tokenizer, frame.before + _SAMPLE_CASE + frame.after if is_causal else "")
        self._columns = np.array(list(answers.values()))
        self._window = window_size(network, tokenizer, options.max_tokens or settings.max_tokens)
        # A causal model reads all but the last token of an answer in the same window.
        room = self._window - (max(map(len, answers)) - 1 if is_causal else 0)
        self._prompter = Prompter(tokenizer, frame, room=room, is_causal=is_causal)
        self._answers, self._is_causal, self._has_fast_paths = answers, is_causal, not options.no_fast_paths
        self._paths_in_use: list[str] | None = None

        self.classes, self.warnings = question.labels, question.warnings
        self.texts_per_call = 16
        self.provenance = {
            "kind": f"{type(network).__name__} as a judge",
            **question.provenance,
            "sha256": checkpoint.digest(folder),
            "chat_template": "yes" if frame.is_chat else "no",
            "device": device,
            "long_text": "truncate",
            "max_tokens": str(self._window),
        }

    def predict(self, texts: list[str]) -> Floats:
        # In alphabetical order, each text follows the one with which it shares the longest start.
        shares = {text: self._shares(text) for text in sorted(texts)}
        return np.array([shares[text] for text in texts])

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return [self._prompter.prompt(text).characters_read for text in texts]

    def how_it_ran(self) -> dict[str, str]:
        return {} if self._paths_in_use is None else {"fast_paths": ", ".join(self._paths_in_use) or "none"}

    def gradients(self) -> Gradients:
        raise NoGradients("it is a language model that answers a prompt")

    def nominal_seconds(self, text: str) -> float:
        return self._cost.seconds([len(self._prompter.prompt(text).tokens)])

    def describe_reading(self, texts: Sequence[str]) -> str:
        read, window = self.characters_read(texts), f"the model's window of {self._window} tokens"
        if not (cut := sum(count < len(text) for count, text in zip(read, texts, strict=True))):
            return f"Every test case fits {window}, with the prompt."
        return (
            f"With the prompt, {cut:,} of {len(texts):,} test cases exceed {window}. Their ends were cut and the "
            f"prompt was kept whole, so the model never saw {1 - sum(read) / sum(map(len, texts)):.0%} of the text."
        )

    @cached_property
    def _cost(self) -> NetworkCost:
        return NetworkCost(self._network)

    @cached_property
    def _reader(self) -> Reader:
        """Made and checked at its first use, so a run from the cache does not pay for that."""
        if not self._has_fast_paths:
            return self._plain_reader(self._network)
        probes = self._prompter.prompt(_SAMPLE_CASE).tokens, self._prompter.prompt(_OTHER_CASE).tokens
        twin = packed_twin(self._network, self._plain_reader, probes[0])
        try:
            reader = (
                causal_reader(twin.network, self._answers, probes)
                if self._is_causal
                else self._plain_reader(twin.network)
            )
        except Exception as error:
            raise ModelError(f"The model raised {describe(error)}. Check that the tokenizer is its own.") from error
        self._paths_in_use = [path.name for path in twin.paths]
        if isinstance(reader, PrefixSharingReader):
            self._paths_in_use.append("shared_prefix")
        return reader

    def _plain_reader(self, network: Any) -> Reader:
        if self._is_causal:
            return CausalReader(network, self._answers)
        return SequenceToSequenceReader(network, self._answers, _decoder_start(network, self._tokenizer))

    def _shares(self, text: str) -> Floats:
        if not (tokens := self._prompter.prompt(text).tokens):
            raise ModelError("The model cannot continue an empty text. Add a question to `prompt`.")
        found = self._reader.likelihoods(tokens)
        still_working()
        masses = np.bincount(self._columns, weights=found.answers)
        self._question.check_mass(masses.sum(), text, lambda: self._top_tokens(found.first_tokens))
        return np.asarray(masses / masses.sum())

    def _top_tokens(self, probabilities: Floats) -> TopTokens:
        return [(self._tokenizer.decode([token]), probabilities[token]) for token in np.argsort(-probabilities)[:5]]


def _anchored(name: str, folder: Path) -> str:
    """A path counts from the file's folder. Any other name is a hub id."""
    path = folder / Path(name).expanduser()
    return str(path.absolute()) if path.exists() or name.startswith(".") else name


def _decoder_start(network: Any, tokenizer: Any) -> Tokens:
    """What the decoder has read before an answer's first word. For BART, that includes `<s>`."""
    opening, _ = special_tokens_around(tokenizer(text_target="a", return_special_tokens_mask=True))
    first = network.generation_config.decoder_start_token_id
    return (network.config.decoder_start_token_id if first is None else first, *opening)
