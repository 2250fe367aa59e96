"""Which file of a data folder is which, going by names."""

import os
import re
from pathlib import Path, PurePosixPath

from sjp_audit.data.columns import LANGUAGE_FOLDERS, listed
from sjp_audit.data.files import is_hidden, is_table
from sjp_audit.errors import DataError

_SPLITS = {
    "test": "test",
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}
_SHARD = re.compile(r"-\d+-of-\d+")


def names_in(folder: Path) -> list[str]:
    """The files in the folder and below it, as sorted relative paths."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        names += [Path(parent, name).relative_to(folder).as_posix() for name in files if not is_hidden(name)]
    return sorted(names)


def split_of(name: str) -> str | None:
    path = PurePosixPath(name)
    stem = re.sub(r"(\.\w+)?\.(gz|bz2|xz|zst|zip)$|\.\w+$", "", _SHARD.sub("", path.name.lower()))
    return _SPLITS.get(stem) if is_table(path) else None


def may_hold_test_cases(name: str) -> bool:
    """False for every table that is named after training or validation, such as `train_mt.jsonl`."""
    words = re.findall("[a-z]+", name.lower())
    return is_table(PurePosixPath(name)) and all(_SPLITS.get(word, "test") == "test" for word in words)


def without_language(name: str) -> str:
    return re.sub(rf"(?<![^/])({'|'.join(LANGUAGE_FOLDERS)})/", "", name)


def parts_of(split: str, names: list[str], folder: Path) -> list[str]:
    """The split's file nearest the top of the folder, or its several files if they are shards or languages."""
    candidates = [name for name in names if split_of(name) == split]
    top = min((name.count("/") for name in candidates), default=0)
    parts = [name for name in candidates if name.count("/") == top]
    if len({_SHARD.sub("", without_language(name)) for name in parts}) > 1:
        raise DataError(f"{folder} has several {split} tables: {listed(parts)}. Keep one, or use a sub-folder.")
    return parts
