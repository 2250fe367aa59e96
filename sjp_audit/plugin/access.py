"""The door from the light modules of the plugin to the heavy ones."""

from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

import pytest

from sjp_audit.plugin.garbage import collect_rarely
from sjp_audit.run_ids import new_run_id

if TYPE_CHECKING:
    from sjp_audit.gate.gate import Gate
    from sjp_audit.plugin.run import Run

RUN: "pytest.StashKey[Run]" = pytest.StashKey()
GATE: "pytest.StashKey[Gate]" = pytest.StashKey()
RUN_ID = "sjp_audit_run_id"  # Its key in what an xdist worker is told.
_RUN_ID = pytest.StashKey[str]()
MESSAGE = pytest.StashKey[str]()  # Why the gate failed or skipped a test.
RECORD = "sjp_audit_record"  # The attribute of a test report that carries its findings.
HANG = "sjp_audit_hang"  # Its key in what an xdist worker reports as it ends.
STOPPED = "the model cannot be audited"


def run_id(config: pytest.Config) -> str:
    return config.stash.setdefault(_RUN_ID, getattr(config, "workerinput", {}).get(RUN_ID) or new_run_id())


def mark_of_audits(config: pytest.Config) -> Path:
    """A file by which xdist's workers tell their controller, which sees only the names of tests, that audits run."""
    return Path(gettempdir(), f"sjp-audit-{run_id(config)}.started")


def run_of(config: pytest.Config) -> "Run":
    if RUN not in config.stash:
        collect_rarely(config)
        from sjp_audit.plugin.run import Run

        config.stash[RUN] = Run(config)
    return config.stash[RUN]
