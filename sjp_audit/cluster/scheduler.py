"""The scheduler that the user names. Its address may hold a token, so no message quotes it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from sjp_audit.errors import PolicyError, UnusableModel

DEFAULT_WAIT = 300


@dataclass(frozen=True)
class Scheduler:
    name: str = field(repr=False)  # An address with its protocol, or a scheduler file.
    wait: float = DEFAULT_WAIT  # The seconds that may pass without a single worker.

    def __post_init__(self) -> None:
        if is_address(self.name) and "@" in self.name:  # Dask would look it up as part of the host's name.
            raise PolicyError("Dask takes no user name or password in `scheduler`. Remove them, and use tls://.")

    def address(self) -> str:
        """Dask can read the file too, but waits for ever if it is missing."""
        if is_address(self.name):
            return self.name
        try:
            address = json.loads(Path(self.name).expanduser().read_bytes())["address"]
        except OSError as error:
            fault = f"cannot be read: {error.strerror}"
        except (ValueError, LookupError, TypeError):
            fault = "names no address"
        else:
            return str(address)
        raise UnusableModel(
            f"The file in `scheduler` {fault}. Give the file that `dask scheduler --scheduler-file` has written, "
            "or an address that starts with tcp:// or tls://."
        )


def is_address(name: str) -> bool:
    return "://" in name
