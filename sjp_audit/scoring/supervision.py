"""What the gate adds to each call of a model: a time limit, and now and then a repeat."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from sjp_audit.models.base import Model
from sjp_audit.scoring.interpreter import Interpreter
from sjp_audit.scoring.patience import Patience
from sjp_audit.scoring.repeats import Repeats, texts_to_repeat
from sjp_audit.scoring.reply import Reply
from sjp_audit.statistics.estimate import Floats


@dataclass(frozen=True)
class Supervision:
    watching: Callable[[str, float], AbstractContextManager[None]]  # Ends a block that takes more seconds than that.
    timeout: float | None = None
    noise: float | None = None  # In place of the model's own.
    repeats: bool = True

    def loading(self) -> AbstractContextManager[None]:
        return self.watching("loading", Patience(self.timeout).at_first)


class Supervisor:
    def __init__(
        self, ask: Callable[[list[str]], Reply], model: Model, interpreter: Interpreter, supervision: Supervision
    ) -> None:
        self._ask, self._interpreter, self._watching = ask, interpreter, supervision.watching
        self._patience = Patience(supervision.timeout)
        noise = supervision.noise or model.noise
        self._repeats = Repeats(self._ask_again, model.texts_per_call, noise) if supervision.repeats else None

    def calls_in_reserve(self) -> int:
        """What `ask` may add to a call, for which a budget has to leave room."""
        repeated = texts_to_repeat(labels_only=bool(self._interpreter.gives_labels)) if self._repeats else 0
        return self._patience.lacks_pace + repeated

    def ask(self, texts: list[str]) -> Reply:
        if self._patience.lacks_pace and len(texts) > 1:
            self._in_time(texts[:1])
        reply = self._in_time(texts)
        if self._repeats:
            self._repeats.check(texts, self._probabilities(reply), labels_only=bool(self._interpreter.gives_labels))
        return reply

    def _ask_again(self, texts: list[str]) -> Floats:
        return self._probabilities(self._in_time(texts))

    def _in_time(self, texts: list[str]) -> Reply:
        start = time.monotonic()
        with self._watching("a call", self._patience.seconds_for(texts)):
            reply = self._ask(texts)
        self._patience.note(texts, time.monotonic() - start)
        return reply

    def _probabilities(self, reply: Reply) -> Floats:
        return self._interpreter.rows(reply)[:, :-1]
