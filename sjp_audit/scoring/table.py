"""The scores of one process, at about 40 bytes a text."""

from collections.abc import Iterable, Sequence

import numpy as np

from sjp_audit.statistics.estimate import Floats, Integers

_KEY = np.dtype("S16")
_LOOSE_KEYS = 2**15


class ScoreTable:
    """Rows by key. New keys wait in a dictionary, and move to sorted arrays in bulk."""

    def __init__(self) -> None:
        self._rows = np.empty((0, 0))
        self._count = 0
        self._loose: dict[bytes, int] = {}
        self._keys, self._places = np.empty(0, _KEY), np.empty(0, np.intp)

    def places(self, keys: Sequence[bytes]) -> Integers:
        """For `rows`, and -1 for a key that is not here."""
        places = np.array([self._loose.get(key, -1) for key in keys], np.intp)
        if len(self._keys):
            wanted = np.array(keys, _KEY)
            near = np.searchsorted(self._keys, wanted).clip(max=len(self._keys) - 1)
            places = np.where(self._keys[near] == wanted, self._places[near], places)
        return places

    def rows(self, places: Integers) -> Floats:
        return self._rows[places]

    def add(self, keys: Iterable[bytes], rows: Floats) -> None:
        """The keys are new."""
        start, self._count = self._count, self._count + len(rows)
        if self._count > len(self._rows):
            self._rows = np.resize(self._rows, (self._count * 3 // 2, rows.shape[1]))
        self._rows[start : self._count] = rows
        self._loose.update(zip(keys, range(start, self._count), strict=True))
        if len(self._loose) > max(_LOOSE_KEYS, len(self._keys) // 16):
            self._sort_in()

    def _sort_in(self) -> None:
        keys, places = np.array(list(self._loose), _KEY), np.fromiter(self._loose.values(), np.intp)
        order = np.argsort(keys)
        before = np.searchsorted(self._keys, keys[order])
        self._keys, self._places = (
            np.insert(self._keys, before, keys[order]),
            np.insert(self._places, before, places[order]),
        )
        self._loose = {}
