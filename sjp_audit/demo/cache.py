"""Folders that are built once, however many processes ask and wherever one of them is interrupted."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from sjp_audit.errors import AuditError


def fingerprint(*ingredients: object) -> str:
    return hashlib.blake2b(json.dumps(ingredients).encode(), digest_size=6).hexdigest()


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, after having `build` fill it if it does not exist yet."""
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                unfinished = folder.with_name(f"{folder.name}.unfinished")
                shutil.rmtree(unfinished, ignore_errors=True)  # Left by an interrupted build.
                unfinished.mkdir()
                build(unfinished)
                unfinished.rename(folder)
    except OSError as error:
        raise AuditError(
            f"The demo cannot be built in {folder.parent}: {error.strerror}. Choose another --audit-cache."
        ) from error
    return folder
