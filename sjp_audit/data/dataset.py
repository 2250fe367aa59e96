"""The one way from what a user names as data to cases."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.columns import Columns, listed
from sjp_audit.data.files import digest_of, is_table
from sjp_audit.data.folder import may_hold_test_cases, names_in, parts_of, split_of
from sjp_audit.data.hub import HubFolder
from sjp_audit.data.labels import inferred_labelling, stated_labelling
from sjp_audit.data.published import KIND_COLUMN, published_cases
from sjp_audit.data.reader import read_case_table
from sjp_audit.data.rows import cases_in
from sjp_audit.data.tables import MissingHeader, Table
from sjp_audit.data.task import Task
from sjp_audit.errors import DataError


@dataclass(frozen=True)
class Dataset:
    """Without a test table, `test` is the published tables' baseline cases, and `published_*` are `None`."""

    task: Task
    test: Cases
    validation: Cases | None = None
    published_insertions: Cases | None = None
    published_occlusions: Cases | None = None
    notes: tuple[str, ...] = ()
    digest: str = ""
    validation_repeats: tuple[Case, ...] = field(default=(), repr=False)  # Left out for repeating a test case's text.
    read_train: Callable[[], Cases | None] = field(default=lambda: None, repr=False, compare=False)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """As for `Cases`."""
        printer.text(f"<data with {len(self.test):,} test cases>")

    @cached_property
    def train(self) -> Cases | None:
        return self.read_train()


def read_dataset(
    source: str | Path, *, columns: Mapping[str, str] | None = None, labels: Sequence[str] | None = None
) -> Dataset:
    """Read a table of test cases, a folder of tables, or `hf:owner/name`.

    `columns` maps our column names to the data's. `labels` states the task's labels, in order.
    """
    hub = HubFolder(str(source)) if str(source).startswith("hf:") else None
    path = hub.path if hub else Path(source).expanduser()
    if not path.exists():
        raise DataError(f"There is no file or folder {path}. Check the path.")
    column_names = Columns(columns or {})
    found = _find_tables(path, column_names)
    tables = [*found.test, *found.validation, *found.published.values()]
    column_names.check_mapping_was_used()
    for table in tables:
        if not table.rows:
            raise DataError(" ".join([f"{table.path} has no cases. Add rows, or remove the file.", *table.notes]))

    labelling = inferred_labelling(tables) if labels is None else stated_labelling(labels)
    notes = [*labelling.notes, *(note for table in tables for note in table.notes)]

    def as_cases(cases: Iterable[Case]) -> Cases | None:
        return Cases(labelling.task, tuple(cases)) or None

    def read_train() -> Cases | None:
        if hub:
            hub.fetch_train()
        parts = [read_case_table(path / name, column_names) for name in parts_of("train", names_in(path), path)]
        return as_cases(cases_in(parts, labelling, []))

    published = published_cases(found.published, labelling, notes)
    test = cases_in(found.test, labelling, notes)
    validation = cases_in(found.validation, labelling, notes)
    if len(splits := {case.metadata["split"] for case in test if "split" in case.metadata}) > 1:
        notes.append(f"Every row counts as a test case, although the split column has {listed(sorted(splits))}.")
    test_texts = {case.text for case in test or published}
    if repeats := tuple(case for case in validation if case.text in test_texts):
        keys = listed([case.key for case in repeats])
        notes.append(f"Validation cases that repeat a test case's text were left out: {keys}.")
    if found.unused:
        notes.append(f"Files that were not used: {listed(found.unused)}.")
    beside_test = published if test else ()
    return Dataset(
        task=labelling.task,
        test=Cases(labelling.task, test or published),
        validation=as_cases(case for case in validation if case.text not in test_texts),
        published_insertions=as_cases(replace(case, occlusions=()) for case in beside_test if case.insertions),
        published_occlusions=as_cases(replace(case, insertions=()) for case in beside_test if case.occlusions),
        notes=tuple(notes),
        digest=digest_of(table.path for table in tables),
        validation_repeats=repeats,
        read_train=read_train,
    )


@dataclass
class _Found:
    test: list[Table] = field(default_factory=list)
    validation: list[Table] = field(default_factory=list)
    published: dict[str, Table] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)


def _find_tables(path: Path, columns: Columns) -> _Found:
    if not path.is_dir():
        table = read_case_table(path, columns)
        return _Found(published={path.name: table}) if KIND_COLUMN in table.columns else _Found(test=[table])

    everything = names_in(path)
    has_one_table = sum(is_table(Path(name)) for name in everything) == 1
    names = [name for name in everything if split_of(name) != "train"]
    candidates = [name for name in names if may_hold_test_cases(name)]
    read: dict[str, Table] = {}
    for name in candidates:
        if split_of(name) == "test" or has_one_table:  # It may still turn out to be a published table.
            read[name] = read_case_table(path / name, columns)
        else:
            with suppress(MissingHeader):
                read[name] = read_case_table(path / name, columns, expect=[KIND_COLUMN])
    published = {name: table for name, table in read.items() if KIND_COLUMN in table.columns}
    others = [name for name in names if name not in published]
    test = parts_of("test", [name for name in others if name in read], path)
    validation = parts_of("validation", others, path)
    if not published and has_one_table:
        test = candidates
    if not test and not published:
        holds = f"It holds {listed(names)}. " if names else ""
        raise DataError(f"{path} has no test table. {holds}Name one test.jsonl, test.csv or the like, or use its path.")
    return _Found(
        test=[read[name] for name in test],
        validation=[read_case_table(path / name, columns) for name in validation],
        published=published,
        unused=[name for name in others if name not in test + validation],
    )
