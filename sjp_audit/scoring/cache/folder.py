"""The folder of kept scores: one file for each model, within a size cap."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from sjp_audit.scoring.cache.store import Store

DEFAULT_MEGABYTES = 1000
_OURS = re.compile(r"[0-9a-f]{32}\.sqlite")
_SLACK = 0.05  # Of the cap: what may be written between two looks at the folder's size.


def cache_folder(chosen: Path | None = None) -> Path:
    """It holds the demo too."""
    return Path(chosen or os.environ.get("SJP_AUDIT_CACHE") or user_cache_path("sjp_audit")).expanduser()


def scores_folder(cache: Path | None = None) -> Path:
    return cache_folder(cache).absolute() / "scores"


class ModelFile(NamedTuple):
    last_used: float
    size: int
    path: Path


def model_files(folder: Path) -> list[ModelFile]:
    """The least recently used first. Files of other names are not ours, and are never touched."""
    files = []
    for path in folder.glob("*.sqlite"):
        with suppress(OSError):  # Another run may just have removed it.
            if _OURS.fullmatch(path.name):
                status = path.stat()
                files.append(ModelFile(status.st_mtime, status.st_size, path))
    return sorted(files)


class CappedStore(Store):
    """Makes room by removing other models' files, the least recently used first, and then its own oldest values."""

    def __init__(self, path: Path, most_bytes: float) -> None:
        super().__init__(path)
        self._most_bytes = most_bytes
        self._look_again_at = 0.0  # A size of this file.

    def get(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        if found := super().get(keys):
            with suppress(OSError):
                os.utime(self.path)
            self._keep_within_cap()
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        super().put(values)
        self._keep_within_cap()

    def _keep_within_cap(self) -> None:
        with suppress(OSError):
            if self._size() < self._look_again_at:
                return
            room = (1 - _SLACK) * self._most_bytes
            files = model_files(self.path.parent)
            excess = sum(file.size for file in files) - room
            for file in files:
                if excess > 0 and file.path != self.path:
                    with suppress(OSError):
                        Store(file.path).remove()
                        excess -= file.size
            while (size := self._size()) > room:
                self.drop_oldest(1 - 0.75 * room / size)
                if self._size() >= size:
                    break
            self._look_again_at = self._size() + _SLACK * self._most_bytes

    def _size(self) -> int:
        return self.path.stat().st_size
