"""A model whose texts are scored on a cluster."""

import hashlib
import os
import pickle
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sjp_audit.cluster import worker
from sjp_audit.cluster.answering import Answer, Texts, ask, facts_of, join
from sjp_audit.cluster.parts import divide
from sjp_audit.cluster.scheduler import Scheduler
from sjp_audit.errors import ModelError
from sjp_audit.models.base import Gradients, Model

if TYPE_CHECKING:
    from sjp_audit.cluster.connection import Connection

PARTS_PER_WORKER = 2  # The second is at hand when the first is done, and a faster worker can take a slower one's.
PROBE_TEXTS = 3


class ModelOnCluster(Model):
    """`local` says what is read, and gives gradients. Each worker gets a copy of its own from `load`.

    The scheduler is first contacted when a text has to be scored, so a run from the cache needs none.
    """

    def __init__(self, local: Model, load: Callable[[], Model], scheduler: Scheduler) -> None:
        if not find_spec("distributed"):
            raise ModelError("`scheduler` needs Dask. Install sjp-audit with its `dask` extra.")
        self._local, self._load, self._scheduler = local, load, scheduler
        self._job: worker.Job | None = None
        self._outage: str | None = None
        self.classes, self.skips_passages = local.classes, local.skips_passages
        self.texts_per_call = local.texts_per_call
        self.warnings: list[str] = list(local.warnings)
        devices = {key: "each worker's own" for key in local.provenance if key.endswith("device")}
        self.provenance = local.provenance | devices | {"scored_on": "a Dask cluster"}

    def predict(self, texts: list[str]) -> Answer:
        job = self._job = self._job or self._job_with_probe(texts[:: -(-len(texts) // PROBE_TEXTS)])
        if self._outage:  # Or every audit would sit through the same wait.
            raise ModelError(self._outage)
        try:
            replies = self._replies(job, texts)
        except ModelError as error:
            self._outage = str(error)
            raise
        if isinstance(replies, str):
            raise ModelError(f"On a Dask worker: {replies}")
        self.warnings[:] = dict.fromkeys([*self.warnings, *(each for reply in replies for each in reply.warnings)])
        return join([reply.answer for reply in replies])

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self._local.characters_read(texts)

    def reads_alike(self, original: str, edited: str) -> bool:
        return self._local.reads_alike(original, edited)

    def note_language(self, text: str, language: str | None) -> None:
        self._local.note_language(text, language)

    def language_of(self, text: str) -> str | None:
        return self._local.language_of(text)

    def gradients(self) -> Gradients:
        return self._local.gradients()

    def nominal_seconds(self, text: str) -> float:
        """That of one machine, so that an audit takes the same sample with a cluster as without."""
        return self._local.nominal_seconds(text)

    def describe_reading(self, texts: Sequence[str]) -> str:
        return self._local.describe_reading(texts)

    @cached_property
    def _connection(self) -> "Connection":
        from sjp_audit.cluster.connection import Connection

        return Connection(self._scheduler)

    def _replies(self, job: worker.Job, texts: list[str]) -> list[worker.Reply] | str:
        """Or the first fault. Tasks go out even with no worker, since they are what makes an adaptive cluster grow."""
        count = PARTS_PER_WORKER * max(1, self._connection.workers())
        self.texts_per_call = count * self._local.texts_per_call
        calls = [(worker.VERSION, worker.pack(job, self._with_languages(texts[part]))) for part in divide(texts, count)]
        replies = []
        with closing(self._connection.run(worker.score, calls)) as results:
            for reply in results:
                if isinstance(reply, str):
                    return reply
                replies.append(reply)
        return replies

    def _job_with_probe(self, texts: list[str]) -> worker.Job:
        # Each run loads anew, for what no digest covers. The processes of one run under xdist share a copy.
        run = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex
        facts, probe = facts_of(self._local), self._with_languages(texts)
        key = hashlib.sha256(pickle.dumps((run, self._load, facts))).hexdigest()
        return worker.Job(key, self._load, facts, probe, ask(self._local, probe))

    def _with_languages(self, texts: list[str]) -> Texts:
        return Texts(texts, list(map(self._local.language_of, texts)))
