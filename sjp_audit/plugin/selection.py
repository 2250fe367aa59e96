"""Which audits a run covers, and which it leaves out."""

from collections.abc import Sequence
from pathlib import Path

import pytest

INFORMING = ("agreement", "attribution", "descriptors")  # They gate on nothing.
_FIRST_ON_A_BUDGET = ("performance", "calibration", "groups", "lower_court")


def is_audit(item: pytest.Item) -> bool:
    return "audit_run" in getattr(item, "fixturenames", ())


def audit_name(file: Path) -> str:
    return file.stem.removeprefix("test_")


def language_of(item: pytest.Item) -> str | None:
    language: str | None = item.callspec.params.get("audit_language") if hasattr(item, "callspec") else None
    return language


def audits_beside(items: Sequence[pytest.Item]) -> set[str]:
    """The collected audits, and the test files in their folders that pytest did not look into."""
    files = {item.path for item in items if is_audit(item)}
    siblings = {file for folder in {file.parent for file in files} for file in folder.glob("test_*.py")}
    return {audit_name(file) for file in files | (siblings - {item.path for item in items})}


def is_narrowed(config: pytest.Config, collected: Sequence[pytest.Item], selected: Sequence[pytest.Item]) -> bool:
    """Node ids and `--lf` drop tests before any plugin sees them, so they count as narrowing whatever they drop."""
    files, chosen = {item.path for item in selected}, set(selected)
    dropped = any(is_audit(item) and item.path in files and item not in chosen for item in collected)
    return dropped or any("::" in argument for argument in config.args) or bool(config.getoption("lf", default=False))


def urgency(item: pytest.Item) -> int:
    """A budget goes first to the audits that need only the cases as they stand, and last to those that only inform."""
    name = audit_name(item.path)
    if name in _FIRST_ON_A_BUDGET:
        return _FIRST_ON_A_BUDGET.index(name)
    return len(_FIRST_ON_A_BUDGET) + (name in INFORMING)
