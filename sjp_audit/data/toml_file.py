"""TOML files: our own, and a user's however it was saved."""

import re
import tomllib
from importlib import resources
from pathlib import Path
from typing import Any

from sjp_audit.data import files, limits
from sjp_audit.errors import DataError

# Looked for before parsing, which takes time and memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{limits.MAX_NESTING}}}""")


def packaged_toml(module: str, name: str) -> dict[str, Any]:
    """`data/NAME.toml` beside one of our modules."""
    return tomllib.loads((resources.files(module.rpartition(".")[0]) / "data" / f"{name}.toml").read_text("utf-8"))


def read_toml(path: Path) -> dict[str, Any]:
    text = files.read_text(path)
    try:
        if not _DEEP_KEY.search(text) and not limits.is_too_deep(stored := tomllib.loads(text)):
            return stored
    except RecursionError:
        pass
    except ValueError as error:
        raise DataError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    raise DataError(f"{path}: {limits.TOO_DEEP}")
