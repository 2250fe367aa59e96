"""What runs on a worker: loading the model once, proving that it is the audited one, and scoring."""

import hashlib
import pickle
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sjp_audit.cluster.replies import TOLERANCE, are_alike
from sjp_audit.errors import AuditError, ModelError, describe
from sjp_audit.models.base import Model
from sjp_audit.models.python_object import source_file
from sjp_audit.scoring.caller import Caller
from sjp_audit.scoring.reply import Reply

VERSION = version("sjp-audit")
_SAME_EVERYWHERE = ("sha256", "kind", "long_text", "max_tokens", "cache_version")  # Ends of keys in a provenance.
_MODELS_KEPT = 2  # A model and its baseline.
_one_at_a_time = threading.Lock()  # A worker may have several threads, and models are not made for that.
_changed_at: WeakKeyDictionary[ModuleType, int] = WeakKeyDictionary()


class Text(NamedTuple):
    text: str
    language: str | None


@dataclass(frozen=True)
class Recipe:
    """How to get the model. Equal recipes share one copy."""

    key: str
    source: str
    load: Callable[[str], Model] = field(compare=False)
    facts: dict[str, str] = field(compare=False)


class Task(NamedTuple):
    recipe: Recipe
    probes: dict[Text, Reply]  # The answers of the model that the report describes.
    texts: list[Text]
    is_rough: bool

    def packed(self) -> bytes:
        """Compressed, because Dask logs the start of any message that it cannot read."""
        return zlib.compress(pickle.dumps(self), level=1)


class Outcome(NamedTuple):
    replies: list[Reply]
    warnings: list[str]
    how_it_ran: dict[str, str]


class Fault(NamedTuple):
    """It is returned, not raised: Dask would log an exception, and a message can quote a case."""

    message: str
    is_the_models: bool = False  # It would have arisen without a cluster too.


def score(client_version: str, packed: bytes) -> Outcome | Fault:
    if client_version != VERSION:
        return Fault(f"It has sjp-audit {VERSION}, and this machine has {client_version}. Install the same on both.")
    with _one_at_a_time:
        try:
            task = pickle.loads(zlib.decompress(packed))
            model = _proven_model(task)
        except (Exception, SystemExit) as error:
            return Fault(str(error) if isinstance(error, AuditError) else f"It raised {describe(error)}")
        try:
            return _outcome(model, task)
        except AuditError as error:
            return Fault(str(error), is_the_models=True)


def facts_of(model: Model, source: str) -> dict[str, str]:
    """What is equal in two copies of a model, on any machine."""
    facts = {key: value for key, value in model.provenance.items() if key.endswith(_SAME_EVERYWHERE)}
    if file := source_file(source):
        facts["source_sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    return facts | {"labels": ", ".join(map(str, model.classes or ()))}


def ask(model: Model, texts: Sequence[Text]) -> Reply:
    for each in texts:
        model.note_language(*each)
    return Caller(model).ask([each.text for each in texts])


def _proven_model(task: Task) -> Model:
    model, proven = _copy_of(task.recipe)
    # A function's weights have no digest, and equal weights can meet other libraries.
    for probe in task.probes.keys() - proven:
        if not are_alike(ask(model, [probe]), task.probes[probe]):
            raise ModelError(
                f"Its answers differ from those of the model on this machine by more than {TOLERANCE:g}. Give every "
                "machine the same weights and libraries, restart the workers, and switch off dropout and sampling."
            )
        proven.add(probe)
    return model


def _outcome(model: Model, task: Task) -> Outcome:
    asked, size = (task.is_rough and model.rough) or model, model.texts_per_call
    replies = [ask(asked, task.texts[at : at + size]) for at in range(0, len(task.texts), size)]
    devices = {key: value for key, value in model.provenance.items() if key.endswith("device")}
    return Outcome(replies, list(model.warnings), {"scored_on": "Dask workers"} | devices | model.how_it_ran())


@lru_cache(maxsize=_MODELS_KEPT)
def _copy_of(recipe: Recipe) -> tuple[Model, set[Text]]:
    """With the probes that it has passed."""
    model = recipe.load(recipe.source)
    if changed := _changed_files():
        raise ModelError(f"{changed[0]} has changed since the worker imported it. Restart the workers.")
    there, here = facts_of(model, recipe.source), recipe.facts
    if key := next((key for key in here | there if here.get(key) != there.get(key)), None):
        raise ModelError(
            f"It holds another model: `{key}` is {there.get(key)} there and {here.get(key)} here. "
            "Give every machine the same files, under the same path."
        )
    return model, set()


def _changed_files() -> list[str]:
    """A worker outlives a run, and Python imports a module only once."""
    changed = []
    for module in list(sys.modules.values()):
        if isinstance(module, ModuleType) and isinstance(file := vars(module).get("__file__"), str):
            with suppress(OSError):
                now = Path(file).stat().st_mtime_ns
                if _changed_at.setdefault(module, now) != now:
                    changed.append(file)
    return changed
