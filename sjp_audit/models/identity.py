"""What tells one model from another, for the cache. When in doubt, two models differ."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

# Those that read texts, run networks or attribute for a model of ours.
_LIBRARIES = ("transformers", "tokenizers", "sentencepiece", "torch", "onnxruntime", "captum", "sentencex", "sumy")
_MODEL_SUFFIXES = (".safetensors", ".bin", ".onnx", ".onnx_data", ".model")
_SETTINGS_NAMES = ("config.json", "tokenizer.json", "tokenizer_config.json", "sjp_audit.json")

Stamps = Mapping[Path, tuple[int, int, int] | None]


@dataclass(frozen=True)
class Identity:
    ingredients: object = field(repr=False)  # As JSON: all that decides the answers. It may hold an endpoint's token.
    stamps: Stamps = field(default_factory=dict, repr=False)  # Of its files, from before they were read.
    is_declared: bool = False  # By a version that the user states, in place of a digest of the weights.

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.ingredients, _software()]).encode()).hexdigest()

    @property
    def is_outdated(self) -> bool:
        """Weights are hashed apart from being read, and may stay mapped, so the digest may then be of others."""
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


def stamps_in(place: Path) -> Stamps:
    """Of a model's file, or of the files in its folder and its languages' folders. Take them before it is loaded."""
    files = filter(_is_part_of_a_model, [*place.glob("*"), *place.glob("??/*")])
    return {path.absolute(): _stamp(path) for path in ([place] if place.suffix == ".onnx" else files)}


def _is_part_of_a_model(path: Path) -> bool:
    return path.suffix in _MODEL_SUFFIXES or path.name in _SETTINGS_NAMES


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino
    return None


@cache
def source_digest() -> str:
    """Of this package, whose source changes without a new version in a checkout."""
    own = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        with suppress(OSError):  # Such as an editor's dangling link.
            own.update(path.read_bytes())
    return own.hexdigest()


@cache
def _software() -> list[str]:
    return [source_digest(), *map(_version_of, ("sjp-audit", *_LIBRARIES))]


def _version_of(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return ""
