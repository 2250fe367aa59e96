"""A command that pytest refuses, as for a mistyped option, must not leave the last run's verdict standing."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sjp_audit.errors import AuditError
from sjp_audit.plugin.access import RUN, run_id
from sjp_audit.plugin.options import find_policy, given_options, names_audits


def report_refusal(config: pytest.Config) -> None:
    """Runs as a clean-up, since pytest calls no hook when it cannot parse its arguments."""
    error, run = sys.exception(), config.stash.get(RUN, None)
    if not isinstance(error, Exception) or (run and run.has_started) or hasattr(config, "workerinput"):
        return
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for key in ("report", "policy"):
        parser.add_argument(f"--audit-{key}", nargs="?", default=getattr(config.option, f"audit_{key}", None))
    arguments = [str(each) for each in config.invocation_params.args]
    given, rest = parser.parse_known_args(arguments)
    tests = [each for each in rest if not each.startswith("-")]
    if not (given_options(config) or names_audits(tests) or any(each.startswith("--audit-") for each in arguments)):
        return
    from sjp_audit.gate.policy import report_folder, stated
    from sjp_audit.plugin.outputs import supersede
    from sjp_audit.report.comparison.baseline import replacing_baseline

    file = Path(given.audit_policy) if given.audit_policy else find_policy(tests, config.rootpath)
    folder = report_folder(file, {"report": given.audit_report}).expanduser().absolute()
    cause = next((line for line in str(error).splitlines() if ": error: " in line), str(error)).split(": error: ")[-1]
    baselines = [stated("baseline", file, {}), *(each.rpartition("=")[2] for each in rest)]
    if any(replacing_baseline(each, folder) for each in baselines):
        return
    with suppress(AuditError):
        supersede(folder, f"pytest could not start: {cause}", run_id(config))
