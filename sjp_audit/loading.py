"""Where a script or notebook starts: data and models by the names that `--data` and `--model` take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from sjp_audit.data.dataset import Dataset, read_dataset
from sjp_audit.data.task import SWISS, Task
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.python_object import PythonModel, import_object
from sjp_audit.scoring.scorer import Scorer

DEMO_DATA = "demo"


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

        source = demo_corpus(_cache_folder(cache))
    return read_dataset(source, columns=columns, labels=labels)


def load_model(
    source: object,
    task: Task = SWISS,
    *,
    options: ModelOptions | None = None,
    model_labels: Mapping[str, str] | None = None,
    cache: Path | None = None,
) -> Scorer:
    """Load a Transformers folder or hub id, `file.py:name`, `module:name` or a demo model, or wrap a Python object."""
    if is_demo_model(source):
        from sjp_audit.demo import demo_model

        source = demo_model(_cache_folder(cache), biased=source == "demo-biased")
    return Scorer(_adapter(source, options or ModelOptions()), task, model_labels=model_labels)


def is_demo_model(source: object) -> bool:
    """A user's own model folder of the same name comes first."""
    return source in ("demo", "demo-biased") and not Path(str(source), "config.json").exists()


def _adapter(source: object, options: ModelOptions) -> Model:
    if not isinstance(source, str | Path):
        return PythonModel(source, options)
    name = str(source)
    if ":" in Path(name).name and not Path(name).exists():
        return PythonModel(import_object(name), options)
    # torch takes seconds to import, which the other kinds of model need not pay.
    from sjp_audit.models.checkpoint import locate
    from sjp_audit.models.transformer import TransformerModel

    return TransformerModel(locate(name, allow_pickle=options.allow_pickle), options)


def _cache_folder(chosen: Path | None) -> Path:
    return chosen or user_cache_path("sjp_audit")
