"""The door from the light modules of the plugin to the heavy ones."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from sjp_audit.gate.gate import Gate
    from sjp_audit.plugin.run import Run

RUN: "pytest.StashKey[Run]" = pytest.StashKey()
GATE: "pytest.StashKey[Gate]" = pytest.StashKey()
RECORD = "sjp_audit_record"  # The attribute of a test report that carries its findings.


def run_of(config: pytest.Config) -> "Run":
    if RUN not in config.stash:
        from sjp_audit.plugin.run import Run

        config.stash[RUN] = Run(config)
    return config.stash[RUN]
