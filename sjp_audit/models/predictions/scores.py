"""Reading one scores file, or several, into one lookup."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sjp_audit.data.cells import BadCell
from sjp_audit.data.columns import listed
from sjp_audit.data.files import is_hidden
from sjp_audit.data.tables import Row, Table, read_table
from sjp_audit.data.task import Task
from sjp_audit.errors import DataError
from sjp_audit.models.predictions.layout import EXPECTED, Layout, find_layout
from sjp_audit.models.predictions.rows import Score, key_in, normalised_key, score_in
from sjp_audit.progress import progress


@dataclass
class Scores:
    layout: Layout  # The first file's. The others hold the same kind of answer.
    by_key: dict[str, Score] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    other_keys: dict[str, str] = field(default_factory=dict)  # Each to the key of its row.


def scores_files(path: Path) -> list[Path]:
    """The file, or those that its `*` matches."""
    if path.exists():
        return [path]
    pattern = "*".join(map(glob.escape, str(path).split("*")))
    return sorted(file for file in map(Path, glob.glob(pattern)) if not is_hidden(file.name))  # noqa: PTH207


def read_scores(files: Sequence[Path], task: Task, renamed: Mapping[str, str]) -> Scores:
    scores = None
    for path in files:
        table = _read(path, task)
        if not table.rows:
            raise DataError(f"{path} has no rows. Add the scores, or remove the file.")
        layout = find_layout(table, task, renamed)
        scores = scores or Scores(layout)
        if layout.kind != scores.layout.kind:
            raise DataError(
                f"{path} holds {layout.kind}, but {files[0]} holds {scores.layout.kind}. Write all files alike."
            )
        scores.notes += [*table.notes, *filter(None, [layout.assumption])]
        if unused := layout.unused(table):
            scores.notes.append(f"Columns of {path.name} that were not used: {listed(unused)}.")
        with progress(f"Checking {path.name}", len(table.rows), "rows") as advance:
            for row in table.rows:
                key, score = _entry(table, row, layout)
                if (earlier := scores.by_key.setdefault(key, score)) is not score:
                    if not score.agrees_with(earlier):
                        raise _conflict(table.place(row), key, files, task)
                    scores.by_key[key] = min(score, earlier)  # The same whatever the order of the rows.
                if other := normalised_key(row):
                    scores.other_keys[other] = min(key, scores.other_keys.get(other, key))
                advance(1)
    assert scores is not None
    return scores


def _read(path: Path, task: Task) -> Table:
    return read_table(path, expect=[*EXPECTED, *task.labels])


def _entry(table: Table, row: Row, layout: Layout) -> tuple[str, Score]:
    try:
        return key_in(row), score_in(row, layout)
    except BadCell as error:
        raise DataError(f"{table.place(row)}: {error}") from error


def _conflict(place: str, key: str, files: Sequence[Path], task: Task) -> DataError:
    """Reads the files again, which spares keeping every row's place."""
    tables = (_read(path, task) for path in files)
    first = next(table.place(row) for table in tables for row in table.rows if key_in(row) == key)
    return DataError(
        f"{place}: the text {key} has another score in {first}. Keep the scores of one model only, "
        "and run it with dropout and sampling off."
    )
