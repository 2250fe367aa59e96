"""What several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sjp_audit.errors import PolicyError

if TYPE_CHECKING:
    from sjp_audit.gate.policy import Policy

COURTS_HELP = "table of your own lower courts"


def user_path(name: str) -> Path:
    """A shell leaves the tilde in `--option=~/file` as it is."""
    return Path(name).expanduser()


def add_policy_argument(parser: argparse.ArgumentParser) -> None:
    text = "settings (default: audit.toml, if there is one)"
    parser.add_argument("--policy", metavar="FILE", type=user_path, help=text)


def chosen_policy(policy: Path | None) -> Path | None:
    return policy or next(Path().glob("audit.toml"), None)


def policy_and_data(policy: Path | None, options: dict[str, object]) -> tuple["Policy", str]:
    """The policy, and the data that it or the options name."""
    from sjp_audit.gate.policy import read_policy

    settings = read_policy(chosen_policy(policy), options)
    if settings.data is None:
        raise PolicyError("No data was given. Pass --data or set it in audit.toml.")
    return settings, settings.data
