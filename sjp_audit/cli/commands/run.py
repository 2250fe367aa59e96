import argparse
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec

import pytest

from sjp_audit.cli.bundle import bundle_folder, bundled_audits
from sjp_audit.errors import PolicyError
from sjp_audit.plugin import packaged
from sjp_audit.plugin.misuse import supersede_last_report
from sjp_audit.plugin.options import OPTIONS, SWITCHES, as_arguments

PURPOSE = "audit a model with the packaged audits, and write the report"
_NOT_RUN = "No audit has run, so do not go by the report folder."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # pytest's --co is not short for --courts.
    parser.usage = "%(prog)s --model MODEL --data DATA [options]"
    parser.epilog = (
        "Each setting is also a key of audit.toml, and is also taken as --audit-NAME. Other options go to pytest, "
        "such as -k EXPRESSION, -v, -x and --junitxml FILE. The exit status is pytest's: 0 only if the gate opens."
    )
    parser.set_defaults(passed_on=[])
    parser.add_argument(
        "--only", metavar="AUDIT", action="append", help="run just this audit, such as lower_court; may be repeated"
    )
    parser.add_argument("-n", dest="workers", metavar="N", help="run in N processes (needs pytest-xdist)")
    settings = parser.add_argument_group("settings")
    for key, (metavar, text) in OPTIONS.items():
        settings.add_argument(f"--{key.replace('_', '-')}", metavar=metavar, help=text)
    for key, text in SWITCHES.items():
        settings.add_argument(f"--{key.replace('_', '-')}", action="store_true", help=text)


def run(passed_on: Sequence[str], only: Sequence[str] = (), workers: str | None = None, **options: str | bool) -> int:
    arguments = [*as_arguments(options), *passed_on]
    try:
        tests, parallel = [_test(name) for name in only] or [str(bundle_folder() / "audits")], _parallel(workers)
    except PolicyError as error:
        supersede_last_report(arguments, str(error))
        raise
    # Set in this process, so that xdist's workers inherit it.
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    status = pytest.main([*tests, *_isolation(), *parallel, *arguments])
    if status == pytest.ExitCode.USAGE_ERROR:
        print(f"sjp-audit: {_NOT_RUN}", file=sys.stderr)
    return int(status)


def _test(choice: str) -> str:
    """pytest's name for `AUDIT` or `AUDIT::TEST`."""
    name, separator, test = choice.partition("::")
    audits = bundled_audits()
    if name not in audits:
        raise PolicyError(f"There is no audit `{name}`. The audits are {', '.join(audits)}.")
    return f"{audits[name]}{separator}{test}"


def _isolation() -> list[str]:
    """Keeps out the user's pytest settings, conftest.py and plugins, and keeps pytest's caches out of the package."""
    folder = bundle_folder()
    return [
        *("-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}", "--noconftest"),
        *("-p", "sjp_audit.plugin", "-p", packaged.__name__),
        *("-p", "no:cacheprovider", "--assert=plain"),
        *("--no-header", "-rN"),  # Both would only show paths in the package.
    ]


def _parallel(workers: str | None) -> list[str]:
    if workers in (None, "0"):
        return []
    if find_spec("xdist") is None:
        raise PolicyError("-n needs pytest-xdist. Run `pip install pytest-xdist`, or leave -n out.")
    return ["-p", "xdist.plugin", f"--numprocesses={workers}"]
