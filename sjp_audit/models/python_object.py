"""Functions and scikit-learn style objects."""

import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from sjp_audit.errors import ModelError, describe
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.cost import SCIKIT_LEARN_SECONDS_PER_CHARACTER
from sjp_audit.models.identity import Identity


class PythonModel(Model):
    def __init__(self, target: Any, options: ModelOptions, reference: str | None = None) -> None:
        """`reference` is what `import_object` found the target by."""
        if options.long_text not in (None, "chunk") or options.max_tokens or options.device:
            raise ModelError(
                "`long_text`, `max_tokens` and `device` apply to Transformers models only. "
                "Remove them. A function that cuts texts can say so with a `characters_read` attribute."
            )
        self.texts_per_call = options.batch_size or 256
        self._characters_read = getattr(target, "characters_read", None)
        self._is_scikit_learn = type(target).__module__.startswith("sklearn.")
        if hasattr(target, "predict_proba"):
            if not hasattr(target, "classes_"):
                raise ModelError("The model has `predict_proba` but no `classes_`. Fit it first.")
            self._predict, self.classes = target.predict_proba, list(target.classes_)
            self.provenance = {"kind": f"{type(target).__name__} with predict_proba"}
        elif hasattr(target, "predict") and not callable(target):
            self._predict, self.classes = target.predict, list(getattr(target, "classes_", ())) or None
            self.provenance = {"kind": f"{type(target).__name__} with predict"}
        elif callable(target):
            self._predict, self.classes = target, None
            self.provenance = {"kind": "Python function"}
        else:
            raise ModelError(
                f"The model is a {type(target).__name__}. Give a function from a list of texts to probabilities, "
                "or an object with `predict_proba` and `classes_`, or with `predict`."
            )
        if (version := getattr(target, "cache_version", None)) is not None:
            if type(version) not in (str, int) or version == "":
                raise ModelError(f"The model's `cache_version` is {version!r:.60}. Give a name or a whole number.")
            self.provenance["cache_version"] = str(version)
            ingredients = [version, _origin(target, reference), list(map(str, self.classes or ()))]
            self.identity = Identity(ingredients, is_declared=True)

    def predict(self, texts: list[str]) -> object:
        return self._predict(texts)

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        if self._characters_read is None:
            return super().characters_read(texts)
        return [min(self._characters_read(text), len(text)) for text in texts]

    def nominal_seconds(self, text: str) -> float:
        if self._is_scikit_learn:
            return SCIKIT_LEARN_SECONDS_PER_CHARACTER * len(text)
        return super().nominal_seconds(text)

    def describe_reading(self, texts: Sequence[str]) -> str:
        if self._characters_read is None:
            return super().describe_reading(texts)
        share = 1 - sum(self.characters_read(texts)) / sum(map(len, texts))
        return f"By its own account, the model never saw {share:.0%} of the text."


def _origin(target: Any, reference: str | None) -> list[str]:
    """Many models are at version 1, and a wrapper may copy the version of what it wraps."""
    named = target if hasattr(target, "__qualname__") else type(target)
    origin = [str(named.__module__), named.__qualname__]
    if reference:
        origin += [str(Path.cwd()), reference]  # The code may load its weights by a relative path.
        if file := source_file(reference):
            origin += [str(file.resolve()), hashlib.sha256(file.read_bytes()).hexdigest()]
    return origin


def source_file(reference: str) -> Path | None:
    """Of an object that has been imported."""
    location = reference.rpartition(":")[0]
    file = location if location.endswith(".py") else getattr(sys.modules.get(location), "__file__", None)
    return path if file and (path := Path(file).expanduser()).is_file() else None


def import_object(reference: str) -> object:
    """The object at `path/file.py:name` or `package.module:name`."""
    location, _, name = reference.rpartition(":")
    file = Path(location).expanduser() if location.endswith(".py") else None
    if file and not file.is_file():
        raise ModelError(f"The model's file {location} does not exist. Check the path.")
    try:
        module = _import_file(file.resolve()) if file else _import_module(location)
    except (Exception, SystemExit) as error:
        raise ModelError(f"Importing {location} raised {describe(error)}") from error
    try:
        return attrgetter(name)(module)
    except AttributeError:
        raise ModelError(f"{location} defines no `{name}`. Check the name after the colon.") from None


def _import_module(name: str) -> ModuleType:
    _make_importable(Path.cwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    _make_importable(path.parent)
    # A model and its baseline may both live in a `model.py`.
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
