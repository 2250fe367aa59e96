"""Finding what a model says of a text: in this process's table, in the cache, or else by asking it."""

import math
from collections.abc import Callable, Iterable, Sequence, Sized
from itertools import islice

import numpy as np

from sjp_audit.errors import ErraticModel
from sjp_audit.models.base import Model
from sjp_audit.progress import progress
from sjp_audit.scoring.budget import Budget
from sjp_audit.scoring.cache.memory import Memory, key_of
from sjp_audit.scoring.cache.pace import Pace
from sjp_audit.scoring.caller import Caller
from sjp_audit.scoring.interpreter import Interpreter
from sjp_audit.scoring.reply import Reply, packed, unpacked
from sjp_audit.scoring.supervision import Supervision, Supervisor
from sjp_audit.scoring.table import ScoreTable
from sjp_audit.statistics.estimate import Floats, Integers

_TEXTS_AT_HAND = 1024  # Looked up together, and shared out among workers.


class Lookup:
    def __init__(self, model: Model, interpreter: Interpreter, memory: Memory, budget: Budget | None) -> None:
        self._model, self._interpreter, self._memory, self._budget = model, interpreter, memory, budget
        self.caller = Caller(model)
        self.warnings: dict[str, None] = {}  # Those that came with the answers.
        self.variant = ""  # Part of every key. It keeps apart answers of one model that may not stand for each other.
        self._ask = self.caller.ask
        self._pace = Pace(by_time=memory.has_stores, budget=budget)
        self._table = ScoreTable()
        self._numbers: dict[bytes, list[bytes]] = {}  # Empty until they are known.
        if budget:
            budget.counters.append(lambda: self.caller.calls)

    def supervise(self, supervision: Supervision) -> None:
        supervisor = Supervisor(self.caller.ask, self._model, self._interpreter, supervision)
        self._ask = supervisor.ask
        if self._budget:
            self._budget.counters.append(supervisor.calls_in_reserve)
        # Foreign code may be erratic, and answers that passed a laxer check, or none, would hide that.
        if self._model.identity and self._model.identity.is_declared:
            self.variant += f"/repeated within {supervision.noise or self._model.noise}"

    def knows(self, texts: Sequence[str]) -> list[bool]:
        """Whether this process has their scores already."""
        return [place >= 0 for place in self._table.places(list(map(self._key_of, texts))).tolist()]

    def rows(self, texts: Iterable[str], total: int | None) -> Floats:
        """As `Interpreter.rows` gives them."""
        stream, places = iter(texts), [np.empty(0, np.intp)]
        with progress("Scoring", len(texts) if isinstance(texts, Sized) else total, "texts") as advance:
            while part := list(islice(stream, self._texts_at_hand)):
                places.append(self._places_of(part, advance))
        return self._table.rows(np.concatenate(places)).reshape(-1, len(self._interpreter.labels) + 1)

    def numbers(self, text: str, question: str, compute: Callable[[], Floats]) -> Floats:
        key = self._key_of(text, question)
        values = self._numbers.setdefault(key, [])

        def work(_: object) -> list[bytes]:
            self.caller.calls += 1
            values.append(compute().astype("<f8").tobytes())
            return values

        asked, pace = {} if values else {key: text}, Pace(budget=self._budget)
        self._memory.work_through(asked, pace=pace, most=1, take=lambda found: values.extend(found.values()), work=work)
        return np.frombuffer(values[0], "<f8").copy()

    @property
    def _texts_at_hand(self) -> int:
        """Whole calls. Those of a cluster grow with it."""
        return self._model.texts_per_call * math.ceil(_TEXTS_AT_HAND / self._model.texts_per_call)

    def _key_of(self, text: str, question: str = "") -> bytes:
        return key_of(text, f"{self._model.language_of(text) or ''}/{question}{self.variant}")

    def _places_of(self, texts: list[str], advance: Callable[[int], object]) -> Integers:
        """Their rows in the table, where those that are missing are put first."""

        def learn(keys: list[bytes], reply: Reply) -> None:
            self._table.add(keys, self._interpreter.rows(reply))
            self.warnings |= dict.fromkeys(reply.warnings)
            advance(len(keys))

        def take(values: dict[bytes, bytes]) -> None:
            for keys, reply in unpacked(values):
                learn(keys, reply)

        def work(own: dict[bytes, str]) -> Iterable[bytes]:
            # A reply that is refused here is never stored. It might echo the text in place of a label.
            learn(list(own), reply := self._ask(list(own.values())))
            return packed(reply)

        keys = list(map(self._key_of, texts))
        places = self._table.places(keys)
        missing = {keys[row]: texts[row] for row in np.flatnonzero(places < 0).tolist()}
        advance(len(texts) - len(missing))
        if not missing:
            return places
        try:
            self._memory.work_through(missing, pace=self._pace, most=self._model.texts_per_call, take=take, work=work)
        except ErraticModel:
            self._memory.forget()  # A run that finds all its answers there would never ask again.
            raise
        return self._table.places(keys)
