"""The workers' copies of one model, as the audit's process sees them."""

import hashlib
import math
import os
import pickle
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from sjp_audit.cluster import worker
from sjp_audit.cluster.parts import divide
from sjp_audit.cluster.scheduler import Scheduler
from sjp_audit.cluster.worker import Fault, Outcome, Recipe, Task, Text
from sjp_audit.errors import ModelError, UnusableModel
from sjp_audit.models.base import Model
from sjp_audit.scoring.reply import Reply

if TYPE_CHECKING:
    from sjp_audit.cluster.connection import Connection

PROBES = 4  # The first texts of a run are scored here too.
_PARTS_PER_WORKER = 2  # The second is at hand when the first is done, and a fast worker can take a slow one's.
_SMALL_PART, _LARGE_PART = 16, 256  # In texts. A large call makes many parts, which a worker that joins late can share.


class Copies:
    """The scheduler is first contacted when a text has to be scored, so a run from the cache needs none."""

    def __init__(self, local: Model, source: str, load: Callable[[str], Model], scheduler: Scheduler) -> None:
        # Each run loads anew, for what no digest covers. The processes of one run under xdist share a copy.
        run = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex
        facts = worker.facts_of(local, source)
        self._recipe = Recipe(hashlib.sha256(pickle.dumps((run, load, facts))).hexdigest(), source, load, facts)
        self._local, self._scheduler = local, scheduler
        self._probes: dict[Text, Reply] = {}
        self._connection: Connection | None = None
        self.warnings = list(local.warnings)
        self.how_they_ran: defaultdict[str, set[str]] = defaultdict(set)

    def ask(self, texts: list[str], *, is_rough: bool) -> list[Reply]:
        asked = [Text(text, self._local.language_of(text)) for text in texts]
        for each in asked[: PROBES - len(self._probes)]:
            self._probes[each] = worker.ask(self._local, [each])
        outcomes = self._outcomes(asked, is_rough=is_rough)
        for outcome in outcomes:
            self.warnings += [each for each in outcome.warnings if each not in self.warnings]
            for key, value in outcome.how_it_ran.items():
                self.how_they_ran[key].add(value)
        return [reply for outcome in outcomes for reply in outcome.replies]

    def _outcomes(self, asked: list[Text], *, is_rough: bool) -> list[Outcome]:
        """Tasks go out even with no worker, since they are what makes an adaptive cluster grow."""
        from sjp_audit.cluster.connection import Connection

        self._connection = connection = self._connection or Connection(self._scheduler)
        size = min(max(self._local.texts_per_call, _SMALL_PART), _LARGE_PART)
        count = max(_PARTS_PER_WORKER * connection.workers(), math.ceil(len(asked) / size))
        parts = divide([each.text for each in asked], count)
        calls = ((worker.VERSION, Task(self._recipe, self._probes, asked[part], is_rough).packed()) for part in parts)
        outcomes = []
        with closing(connection.run(worker.score, calls)) as results:
            for outcome in results:
                if isinstance(outcome, Fault):
                    if outcome.is_the_models:
                        raise ModelError(outcome.message)
                    raise UnusableModel(f"A Dask worker cannot be used. {outcome.message}")
                outcomes.append(outcome)
        return outcomes
