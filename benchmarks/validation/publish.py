"""Putting the results into the docs."""

import re
from pathlib import Path

from benchmarks.validation.curves import draw_curves
from benchmarks.validation.tables import TABLES, markdown
from benchmarks.validation.targets import Results

_MARKED_TABLE = re.compile(r"(?m)^<!-- (\w+) -->\n\n(?:\|.*\n)*")


def publish(results: Results, docs: Path) -> None:
    """Each table on the page follows a comment with its name."""

    def table(marked: re.Match[str]) -> str:
        return f"<!-- {marked[1]} -->\n\n{markdown(TABLES[marked[1]](results))}"

    page = docs / "validation.md"
    page.write_text(_MARKED_TABLE.sub(table, page.read_text(encoding="utf-8")), encoding="utf-8")
    draw_curves(results, docs / "validation.svg")
