"""The `sjp-audit` command."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from sjp_audit.cli import commands
from sjp_audit.errors import AuditError
from sjp_audit.terminal import printable

# Messages name the gate's options, which have no prefix here.
_AUDIT_PREFIX = re.compile("--audit-(?=allow-pickle|courts|device|max-tokens)")


def main(arguments: Sequence[str] | None = None) -> int:
    parsed, passed_on = (parser := _parser()).parse_known_args(arguments)
    options = vars(parsed)
    if "passed_on" in options:
        options["passed_on"] = passed_on
    elif passed_on:
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    try:
        return options.pop("command")(**options) or 0
    except AuditError as error:
        print(f"sjp-audit: {_AUDIT_PREFIX.sub('--', printable(str(error)))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sjp-audit", description="Tools beside the gate, which is `pytest audits/`.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        own = subparsers.add_parser(
            found.name, help=module.PURPOSE, description=module.PURPOSE, argument_default=argparse.SUPPRESS
        )
        own.set_defaults(command=module.run)
        module.add_arguments(own)
    return parser
