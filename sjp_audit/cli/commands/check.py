import argparse
import sys
from pathlib import Path

from sjp_audit.cli.settings import add_policy_argument, chosen_policy
from sjp_audit.plugin.options import OPTIONS, SWITCHES

PURPOSE = "say which audits can run, which limits the cases can settle, and what a run would cost"

_SETTINGS = (
    *("data", "model", "baseline", "depth", "seed", "courts", "words", "lexicon", "swaps", "groups"),
    *("attribution_budget", "threshold", "long_text", "max_tokens", "device", "batch_size", "cache"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for key in _SETTINGS:
        metavar, text = OPTIONS[key]
        parser.add_argument(f"--{key.replace('_', '-')}", metavar=metavar, help=text)
    parser.add_argument("--allow-pickle", action="store_true", help=SWITCHES["allow_pickle"])
    add_policy_argument(parser)


def run(policy: Path | None = None, **options: object) -> int:
    from sjp_audit.errors import PolicyError
    from sjp_audit.gate.policy import read_policy
    from sjp_audit.loading import is_demo_model
    from sjp_audit.plugin.selection import audit_name
    from sjp_audit.preflight.check import check
    from sjp_audit.preflight.text import describe

    file = chosen_policy(policy)
    settings = read_policy(file, options)
    if settings.data is None and not is_demo_model(settings.model):
        raise PolicyError("No data was given. Pass --data or set it in audit.toml.")
    folders = (Path("audits"), *([file.parent, file.parent / "audits"] if file else []))
    found = check(settings, {audit_name(each) for folder in folders for each in folder.glob("test_*.py")})
    encoding = sys.stdout.encoding or "utf-8"
    print(describe(found).encode(encoding, "backslashreplace").decode(encoding))
    return int(any(plan.error for plan in found.plans))
