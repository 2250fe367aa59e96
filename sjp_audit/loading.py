"""Where a script or notebook starts: data and models by the names that `--data` and `--model` take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sjp_audit.cluster.scheduler import Scheduler as Scheduler
from sjp_audit.data.dataset import Dataset, read_dataset
from sjp_audit.data.files import is_table
from sjp_audit.data.languages import likely_language
from sjp_audit.data.task import SWISS, Task
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.by_language import ModelsByLanguage
from sjp_audit.models.card import CARD, read_card
from sjp_audit.models.identity import Identity, stamps_in
from sjp_audit.models.predictions import PredictionsFile
from sjp_audit.models.python_object import PythonModel, import_object
from sjp_audit.perturbations.sentences import sentences
from sjp_audit.scoring.budget import Budget
from sjp_audit.scoring.cache.folder import cache_folder
from sjp_audit.scoring.cache.memory import ScoreCache as ScoreCache
from sjp_audit.scoring.scorer import Scorer

DEMO_DATA = "demo"
_MODEL_FILES = ("config.json", CARD)


def load_data(
    source: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    labels: Sequence[str] | None = None,
    cache: Path | None = None,
) -> Dataset:
    """Read a table, a folder of tables, `hf:owner/name` or `demo`."""
    if source == DEMO_DATA:
        from sjp_audit.demo import demo_corpus

        source = demo_corpus(cache_folder(cache))
    return read_dataset(source, columns=columns, labels=labels)


def load_model(
    source: object,
    task: Task = SWISS,
    *,
    options: ModelOptions | None = None,
    model_labels: Mapping[str, str] | None = None,
    threshold: float | None = None,
    cache: Path | None = None,
    scores: ScoreCache | None = None,
    scheduler: Scheduler | None = None,
    budget: Budget | None = None,
) -> Scorer:
    """Load anything that `--model` can name (see docs/models.md), or wrap a Python object.

    `cache` is where the demo is built. Scores are read from and written to disk only if `scores` is given.
    """
    if is_demo_model(source):
        from sjp_audit.demo import demo_model

        source = demo_model(cache_folder(cache), biased=source == "demo-biased")
    options = options or ModelOptions()
    if is_scores_file(source):
        source = PredictionsFile(Path(str(source)).expanduser(), options, task, model_labels)
    model = _identified(source, task, options)
    if scheduler:
        from sjp_audit.cluster.model import on_cluster

        load_on_worker = partial(_adapter, task=task, options=replace(options, device=None))
        model = on_cluster(model, source, load_on_worker, scheduler)
    name = f"{source} {options}" if isinstance(source, str | Path) else None
    memory = scores.memory_of(model, name) if scores else None
    return Scorer(model, task, model_labels=model_labels, threshold=threshold, memory=memory, budget=budget)


def is_scores_file(source: object) -> bool:
    return isinstance(source, str | Path) and is_table(path := Path(source).expanduser()) and not path.is_dir()


def is_demo_model(source: object) -> bool:
    """A user's own model folder of the same name comes first."""
    return source in ("demo", "demo-biased") and not is_model_folder(Path(str(source)))


def is_model_folder(path: Path) -> bool:
    return any((path / each).exists() for each in _MODEL_FILES)


def _identified(source: object, task: Task, options: ModelOptions) -> Model:
    """A model that is loaded from files is known by their digest, and by all that it says of itself."""
    if not isinstance(source, str | Path):
        return _adapter(source, task, options)
    stamps = stamps_in(Path(source).expanduser())
    model = _adapter(source, task, options)
    if "sha256" in model.provenance and not model.identity:
        # Every option counts, unless it is known to change no answer.
        settings = repr(replace(options, batch_size=None, allow_pickle=False))
        model.identity = Identity([dict(model.provenance), list(map(str, model.classes or ())), settings], stamps)
    return model


def _adapter(source: object, task: Task, options: ModelOptions) -> Model:
    """Imports wait until they are needed: torch takes seconds, which other kinds of model need not pay."""
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | Path):
        return PythonModel(source, options)
    name, path = str(source), Path(source).expanduser()
    if ":" in path.name and not path.exists():
        return PythonModel(import_object(name), options, name)
    if path.suffix.lower() == ".toml":
        from sjp_audit.models.described import load_described

        return load_described(path, task, options)
    card = read_card(path)
    if card.kind == "by-language":
        parts = {each: _adapter(path / each, task, options) for each in card.languages}
        return ModelsByLanguage(parts, likely_language, card.warnings)
    if card.kind == "linear":
        from sjp_audit.models.linear import LinearModel

        return LinearModel(path, options)
    from sjp_audit.models.networks import load_network

    return load_network(name, options, sentences)
