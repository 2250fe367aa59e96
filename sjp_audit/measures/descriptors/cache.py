"""The slow steps of the studies of the data, kept between runs. They need no model, so every run would repeat them."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import TypeVar, cast

from sjp_audit.data.cases import Case
from sjp_audit.models.identity import source_digest
from sjp_audit.scoring.cache.store import Store

Numbers = TypeVar("Numbers")  # Nested lists or tuples, as JSON keeps them. Rows, places and counts, but never words.
_LIBRARIES = ("numpy", "regex", "rensa", "scipy")


@dataclass(frozen=True)
class StudyCache:
    store: Store | None = None
    fewest_characters: int = 1_000_000  # Less is studied in a moment.

    def recall(self, question: object, tables: Sequence[Iterable[Case]], work: Callable[[], Numbers]) -> Numbers:
        """The `repr` of `question` states all but the cases that decides the answer."""
        if not self.store or sum(len(case.text) for cases in tables for case in cases) < self.fewest_characters:
            return work()
        facts = [
            [(case.lot(0), case.id, case.language, case.label, case.metadata.get("legal_area")) for case in cases]
            for cases in tables
        ]
        key = hashlib.sha256(ascii((_code(), question, facts)).encode()).digest()
        if found := self.store.get([key]):
            return cast(Numbers, json.loads(found[key]))
        numbers = work()
        self.store.put({key: json.dumps(numbers, separators=(",", ":")).encode()})
        return numbers


UNCACHED = StudyCache()


@cache
def _code() -> str:
    return repr((source_digest(), sys.version, *map(version, _LIBRARIES)))
