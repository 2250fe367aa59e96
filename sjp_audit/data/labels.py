"""Which task the data's labels belong to, and which label a cell means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sjp_audit.data.cells import BadCell, as_language, as_name
from sjp_audit.data.columns import blaming, listed
from sjp_audit.data.tables import Table
from sjp_audit.data.task import SWISS, Task
from sjp_audit.errors import DataError

_LONGEST_LABEL = 200
_FEW_LABELS = 20
_REMEDY = 'state the task\'s labels in audit.toml, as in labels = ["negative", "positive"]'
# Excel exports booleans in the language of its menus.
BOOLEANS = dict.fromkeys(("false", "falsch", "faux", "falso"), 0) | dict.fromkeys(("true", "wahr", "vrai", "vero"), 1)
_ENGLISH_WORDS = "the and of to is it this that with for"
_SWISS_WORDS = "der die das und von vom des de la le les du et il di del della che"


@dataclass(frozen=True)
class Labelling:
    task: Task
    numbered: tuple[str, ...]  # What 0, 1, ... mean in the data; empty where numbers are labels themselves.
    notes: tuple[str, ...] = ()

    def label(self, cell: object) -> str:
        if isinstance(cell, list | dict):
            raise BadCell("the label is a list or an object. Give each case one label, as a name or a number.")
        name = label_spelling(cell)
        # The raw cell too, since a stated label may look like a missing value.
        if label := self.task.label_named(name) or (cell is not None and self.task.label_named(cell)):
            return label
        if not name:
            raise BadCell("the label is missing. Fill it in or delete the row.")
        number = _number(name)
        if number is not None and 0 <= number < len(self.numbered):
            return self.numbered[number]
        raise BadCell(f"the label {name[:60]!r} is none of {listed(self.task.labels)}. Correct it, or {_REMEDY}.")


def stated_labelling(labels: Sequence[str]) -> Labelling:
    names = tuple(as_name(label) or str(label).strip() for label in labels)
    if not all(names) or len({name.casefold() for name in names}) < max(len(names), 2):
        raise DataError(f"labels = {list(labels)} in audit.toml must name two or more labels, each once.")
    swiss = tuple(SWISS.label_named(name) or name for name in names)
    if swiss == SWISS.labels:
        return Labelling(SWISS, swiss)
    if swiss == SWISS.labels[::-1]:  # Still the Swiss task: another one would require fewer audits.
        note = "Label 0 is approval and 1 dismissal. A function's unnamed columns are still (dismissal, approval)."
        return Labelling(Task(SWISS.labels, numbered=swiss), swiss, (note,))
    return Labelling(Task(names), () if any(name.isdecimal() for name in names) else names)


def inferred_labelling(tables: Sequence[Table]) -> Labelling:
    counts = Counter(label_spelling(row.cells.get("label")) for table in tables for row in table.rows)
    del counts[""]
    languages = set()
    for table in tables:
        for row in {str(row.cells.get("language")): row for row in reversed(table.rows)}.values():
            with blaming(table, row):
                languages.add(as_language(row.cells.get("language")))
    unstated = languages == {None}
    may_be_swiss = not _is_english(tables[0]) if unstated else bool(languages & {"de", "fr", "it"})
    if _looks_swiss(counts, may_be_swiss=may_be_swiss):
        notes = ["The data has no `language` column, so no language is audited by itself."] if unstated else []
        if unstated and not any(map(SWISS.label_named, counts)):
            notes.append('Label 0 is read as dismissal and 1 as approval. For another task, set labels = ["0", "1"].')
        return Labelling(SWISS, SWISS.labels, tuple(notes))
    if max(map(len, counts), default=0) > _LONGEST_LABEL or len(counts) > max(_FEW_LABELS, counts.total() / 2):
        # Not quoted: labels go into every output, and these may well be the cases' texts.
        raise DataError(
            f"The labels in {tables[0].path} look like texts or ids: {len(counts):,} differ, with up to "
            f"{max(map(len, counts)):,} characters. Check which column is `label` or, if they are right, {_REMEDY}."
        )
    is_binary = all(_number(name) in (0, 1) for name in counts)
    labels = ("0", "1") if is_binary else _in_order(one_spelling(counts).values())
    if len(labels) < 2:
        raise DataError(f"Every case in {tables[0].path} has the label {labels[0]!r}. Add others, or {_REMEDY}.")
    note = f"The labels are {listed(labels)}, so the task is not Swiss judgment prediction."
    return Labelling(Task(labels), labels if is_binary else (), (note,))


def one_spelling(counts: Counter[str]) -> dict[str, str]:
    """For each name, the most frequent of those that differ from it in letter case only."""
    usual = {name.casefold(): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {name: usual[name.casefold()] for name in counts}


def _is_english(table: Table) -> bool:
    """Most other tasks with numbered labels and no language column are."""
    words = Counter(word for row in table.rows for word in str(row.cells.get("text"))[:500].lower().split())
    english, swiss = (sum(words[word] for word in common.split()) for common in (_ENGLISH_WORDS, _SWISS_WORDS))
    return english > swiss


def _looks_swiss(counts: Counter[str], *, may_be_swiss: bool) -> bool:
    """True in spite of stray labels, so that these are reported instead of making a new task."""
    named = [name for name in counts if SWISS.label_named(name)]
    if 2 * sum(counts[name] for name in named) > counts.total():
        return True
    binary = [name for name in counts if _number(name) in (0, 1)]
    strays = {name.casefold() for name in counts if name not in named and name not in binary}
    if named and not strays:
        return True
    if named:
        return may_be_swiss and len(strays) <= len(named) + len(binary)
    # A third number is a class of its own unless it is rare; a word among numbers is not.
    enough = 0.99 if all(_number(name) is not None for name in strays) else 0.5
    return may_be_swiss and sum(counts[name] for name in binary) > enough * counts.total()


def label_spelling(cell: object) -> str:
    name = as_name(cell)
    whole = re.fullmatch(r"([+-]?\d{1,9})([.,]0+)?", name)
    return str(int(whole[1])) if whole else name


def _number(name: str) -> int | None:
    return int(name) if re.fullmatch(r"-?\d{1,9}", name) else BOOLEANS.get(name.lower())


def _in_order(names: Iterable[str]) -> tuple[str, ...]:
    def position(name: str) -> tuple[float, str]:
        return float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else float("inf"), name.casefold()

    return tuple(sorted(set(names), key=position))
