"""Getting each answer the cheapest way: from an earlier run, from another worker, or else from the model."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sjp_audit.models.base import Model
from sjp_audit.models.identity import Identity
from sjp_audit.models.predictions.model import ScoredElsewhere
from sjp_audit.progress import still_working
from sjp_audit.scoring.cache.claims import Choice, Claims
from sjp_audit.scoring.cache.folder import DEFAULT_MEGABYTES, CappedStore, scores_folder
from sjp_audit.scoring.cache.pace import Pace
from sjp_audit.scoring.cache.store import Store

_SHORTEST_WAIT, _LONGEST_WAIT = 0.005, 0.2  # Seconds, for another worker's answers.


def key_of(text: str, context: str = "") -> bytes:
    """`context` is whatever else decides the answer, other than the model."""
    digest = hashlib.sha256(f"{len(context)}:{context}".encode(errors="surrogatepass"))
    digest.update(text.encode(errors="surrogatepass"))
    return digest.digest()[:16]


class Memory:
    """Of one model. Without stores it remembers nothing, and only splits the work into calls."""

    def __init__(
        self, identity: Identity | None = None, kept: Store | None = None, shared: Store | None = None
    ) -> None:
        self._identity, self._kept, self._shared = identity, kept, shared
        self._claims = Claims(shared) if shared else None
        self.hits = 0  # Answers of earlier runs. Of several workers, only the first to take one counts it.
        self._given_up: str | None = None

    @property
    def has_stores(self) -> bool:
        return bool(self._kept or self._shared)

    @property
    def problem(self) -> str | None:
        """Why answers could not be kept."""
        return self._given_up or (self._kept.problem if self._kept else None)

    def work_through(
        self,
        texts: Mapping[bytes, str],
        *,
        pace: Pace,
        most: int,
        take: Callable[[dict[bytes, bytes]], None],
        work: Callable[[dict[bytes, str]], Iterable[bytes]],
    ) -> None:
        """Hands each key either to `take`, with a stored value, or to `work`, which gives the values to store.

        `work` gets `most` keys at once, or fewer if `pace` says so.
        """
        waiting = dict(texts)

        def settle(found: dict[bytes, bytes]) -> None:
            if found:
                take(found)
            for key in found:
                del waiting[key]

        if waiting and self._kept and self._is_the_same_model():
            found = self._kept.get(waiting)
            self.hits += self._shared.add(found) if self._shared else len(found)
            settle(found)
        pause = _SHORTEST_WAIT
        while waiting:
            if self._shared:
                settle(self._shared.get(waiting))
            with self._claimed(waiting, partial(pace.choose, texts=waiting, most=most)) as keys:
                if self._shared:  # Another worker may have finished them between the look and the claim.
                    settle(self._shared.get(keys))
                if own := {key: waiting.pop(key) for key in keys if key in waiting}:
                    start = time.perf_counter()
                    values = work(own)
                    pace.note(own.values(), time.perf_counter() - start)
                    self._store(own, values)
            if waiting and not keys:
                still_working()
                time.sleep(pause)
            pause = _SHORTEST_WAIT if keys else min(2 * pause, _LONGEST_WAIT)

    def phrase(self, question: str, find: Callable[[], str]) -> str:
        """Something that the model's adapter says, in words of ours that quote no case."""
        key = key_of(question, "phrase")
        if self._kept and self._is_the_same_model() and (found := self._kept.get([key])):
            return found[key].decode()
        phrase = find()
        if self._kept and self._is_the_same_model():
            self._kept.put({key: phrase.encode()})
        return phrase

    def forget(self) -> None:
        """Removes all that was kept of this model, and keeps no more."""
        kept, self._kept = self._kept, None
        if kept:
            with kept.tolerant():
                kept.remove()

    @contextmanager
    def _claimed(self, waiting: Mapping[bytes, str], choose: Choice) -> Iterator[list[bytes]]:
        if self._claims and waiting:
            with self._claims.held(waiting, choose) as keys:
                yield keys
        else:
            yield choose(waiting)

    def _store(self, keys: Iterable[bytes], values: Iterable[bytes]) -> None:
        if not self.has_stores:
            return
        by_key = dict(zip(keys, values, strict=True))
        if self._shared:  # First, so that no worker takes these for an earlier run's.
            self._shared.put(by_key)
        if self._kept and self._is_the_same_model():
            self._kept.put(by_key)

    def _is_the_same_model(self) -> bool:
        if self._identity and self._identity.is_outdated:
            self._kept, self._given_up = None, "the model's files changed during the run"
        return self._kept is not None


@dataclass(frozen=True)
class ScoreCache:
    """Where a `Scorer` keeps answers. By default, where the gate does."""

    folder: Path | None = None  # As `--audit-cache`.
    megabytes: float = DEFAULT_MEGABYTES
    keeps: bool = True  # Otherwise nothing outlasts the run.
    shared: Path | None = None  # A folder for the workers of one run, which whoever started them removes.

    def memory_of(self, model: Model, name: str | None = None) -> Memory:
        """By `name`, workers know a model that has no identity."""
        if isinstance(model, ScoredElsewhere):
            return Memory()
        identity, shared = model.identity, None
        kept = self.store_for(identity.digest) if identity else None
        if self.shared and (name := identity.digest if identity else name):
            with suppress(OSError):  # It lies among every user's temporary files.
                self.shared.mkdir(mode=0o700)
            shared = Store(self.shared / _file_for(name))
        return Memory(identity, kept, shared)

    def store_for(self, name: str) -> Store | None:
        """One that outlasts the run, if any may."""
        return CappedStore(scores_folder(self.folder) / _file_for(name), self.megabytes * 1e6) if self.keeps else None


def _file_for(name: str) -> str:
    return f"{key_of(name).hex()}.sqlite"
