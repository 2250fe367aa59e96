"""What runs on a worker: loading the model once, proving that it is the audited one, and scoring."""

import pickle
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sjp_audit.cluster.answering import TOLERANCE, Answer, Texts, are_alike, ask, facts_of
from sjp_audit.errors import AuditError, ModelError, describe
from sjp_audit.models.base import Model

VERSION = version("sjp-audit")
_MODELS_KEPT = 2  # A model and its baseline.
_one_at_a_time = threading.Lock()  # A worker may have several threads, and models are not made for that.
_changed_at: WeakKeyDictionary[ModuleType, int] = WeakKeyDictionary()


@dataclass(frozen=True)
class Job:
    """Jobs with equal keys share one loaded model."""

    key: str
    load: Callable[[], Model] = field(compare=False, repr=False)
    facts: dict[str, str] = field(compare=False)
    probe: Texts = field(compare=False)
    expected: Answer = field(compare=False)  # For `probe`.


class Reply(NamedTuple):
    answer: Answer
    warnings: list[str]


def pack(job: Job, texts: Texts) -> bytes:
    """Compressed, because Dask logs the start of any message that it cannot read."""
    return zlib.compress(pickle.dumps((job, texts)), level=1)


def score(client_version: str, packed: bytes) -> Reply | str:
    """A fault is returned as its message. Dask would log an exception, and a message can quote a case."""
    if client_version != VERSION:
        return f"It has sjp-audit {VERSION}, and this machine has {client_version}. Install the same on both."
    try:
        job, texts = pickle.loads(zlib.decompress(packed))
        with _one_at_a_time:
            model = _proven_model(job)
            return Reply(ask(model, texts), list(model.warnings))
    except (Exception, SystemExit) as error:
        return str(error) if isinstance(error, AuditError) else f"It raised {describe(error)}"


@lru_cache(maxsize=_MODELS_KEPT)
def _proven_model(job: Job) -> Model:
    model = job.load()
    if changed := _changed_files():
        raise ModelError(f"{changed[0]} has changed since the worker imported it. Restart the workers.")
    facts = facts_of(model)
    if differing := sorted(key for key in facts | job.facts if facts.get(key) != job.facts.get(key)):
        key = differing[0]
        raise ModelError(
            f"It holds another model: `{key}` is {facts.get(key)} there and {job.facts.get(key)} here. "
            "Give every machine the same files, under the same path."
        )
    # A function's weights have no digest, and equal weights can meet other libraries.
    if not are_alike(ask(model, job.probe), job.expected):
        raise ModelError(
            f"Its answers differ from those of the model on this machine by more than {TOLERANCE:g}. Give every "
            "machine the same weights and libraries, restart the workers, and switch off dropout and sampling."
        )
    return model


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
