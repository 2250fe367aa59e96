"""A command that pytest refuses, as for a mistyped option, must not leave the last run's verdict standing."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pytest

from sjp_audit.errors import AuditError
from sjp_audit.plugin.access import RUN
from sjp_audit.plugin.options import as_arguments, find_policy, given_options, names_audits
from sjp_audit.run_ids import new_run_id


def report_refusal(config: pytest.Config) -> None:
    """Runs as a clean-up, since pytest calls no hook when it cannot parse its arguments."""
    error, run = sys.exception(), config.stash.get(RUN, None)
    if not isinstance(error, Exception) or (run and run.has_started) or hasattr(config, "workerinput"):
        return
    arguments = [str(each) for each in config.invocation_params.args]
    given = given_options(config)  # Those of `addopts` too, if pytest got that far.
    if given or names_audits(arguments) or any(each.startswith("--audit-") for each in arguments):
        cause = str(error).rpartition(": error: ")[2].partition("\n")[0]
        supersede_last_report([*as_arguments(given), *arguments], f"pytest could not start: {cause}", config.rootpath)


def supersede_last_report(arguments: Sequence[str], error: str, root: Path = Path()) -> None:
    """In the folder that the arguments were meant for, as far as they can be read."""
    from sjp_audit.gate.policy import report_folder, stated
    from sjp_audit.plugin.outputs import supersede
    from sjp_audit.report.comparison.baseline import replacing_baseline

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for option in ("--audit-report", "--audit-policy"):
        parser.add_argument(option, nargs="?", type=Path)
    given, rest = parser.parse_known_args(arguments)
    file = given.audit_policy or find_policy([each for each in rest if not each.startswith("-")], root)
    folder = report_folder(file, {"report": given.audit_report}).expanduser().absolute()
    baselines = [stated("baseline", file, {}), *(each.rpartition("=")[2] for each in rest)]
    if not any(replacing_baseline(each, folder) for each in baselines):
        with suppress(AuditError):
            supersede(folder, error, new_run_id())
