"""A model whose texts are scored on a cluster."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from sjp_audit.cluster.copies import Copies
from sjp_audit.cluster.replies import as_one_answer
from sjp_audit.cluster.scheduler import Scheduler
from sjp_audit.errors import ModelError
from sjp_audit.models.base import Gradients, Model
from sjp_audit.models.endpoints.endpoint import Endpoint
from sjp_audit.models.predictions.model import ScoredElsewhere


def on_cluster(local: Model, source: object, load: Callable[[str], Model], scheduler: Scheduler) -> Model:
    """`load` is what each worker calls with the model's name. An endpoint or a file of scores is left as it is."""
    if isinstance(local, Endpoint | ScoredElsewhere):
        return local
    if not isinstance(source, str | Path):
        raise ModelError("Dask workers load a model by its name. Give a folder, or an object as `path/file.py:name`.")
    if not find_spec("distributed"):
        raise ModelError("`scheduler` needs Dask. Install sjp-audit with its `dask` extra.")
    path = Path(source).expanduser()
    is_path = path.exists() or ".py:" in path.name  # A worker has a working directory of its own.
    return ModelOnCluster(local, Copies(local, str(path.absolute() if is_path else source), load, scheduler))


class ModelOnCluster(Model):
    """`local` says what is read, and gives gradients."""

    texts_per_call = 16_384  # Seconds of work for dozens of GPUs. Where scores are kept, the scorer goes by time.

    def __init__(self, local: Model, copies: Copies, *, is_rough: bool = False) -> None:
        self._local, self._copies, self._is_rough = local, copies, is_rough
        self.classes, self.skips_passages, self.noise = local.classes, local.skips_passages, local.noise
        self.provenance, self.identity, self.warnings = local.provenance, local.identity, copies.warnings
        self.thresholds = local.thresholds
        if local.rough and not is_rough:
            self.rough = ModelOnCluster(local.rough, copies, is_rough=True)

    def predict(self, texts: list[str]) -> object:
        return as_one_answer(self._copies.ask(texts, is_rough=self._is_rough))

    def how_it_ran(self) -> dict[str, str]:
        """The local copy still tells the number format when every score came from the cache."""
        there = {key: "; ".join(sorted(values)) for key, values in self._copies.how_they_ran.items()}
        return self._local.how_it_ran() | there

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self._local.characters_read(texts)

    def reads_alike(self, original: str, edited: str) -> bool:
        return self._local.reads_alike(original, edited)

    def note_language(self, text: str, language: str | None) -> None:
        self._local.note_language(text, language)

    def language_of(self, text: str) -> str | None:
        return self._local.language_of(text)

    def gradients(self) -> Gradients:
        return self._local.gradients()

    def nominal_seconds(self, text: str) -> float:
        """That of one machine, so that an audit takes the same sample with a cluster as without."""
        return self._local.nominal_seconds(text)

    def describe_reading(self, texts: Sequence[str]) -> str:
        return self._local.describe_reading(texts)
