"""Writing files so that none is ever seen half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def drafts_for(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. Its files replace those in `folder` if the block ends well, and else are removed."""
    with TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        yield Path(drafts)
        for draft in sorted(Path(drafts).iterdir()):
            draft.replace(folder / draft.name)
