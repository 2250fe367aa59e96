"""The ratchet's file: the figures of a run whose faults are known.

Users commit these files: add fields with defaults, and never change the meaning of one.
"""

import json
from datetime import date
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from sjp_audit.data.files import read_text
from sjp_audit.drafts import drafts_for
from sjp_audit.errors import DataError, PolicyError, first_problem
from sjp_audit.gate.results import Finding, Slice, hidden_alias

DEFAULT_NAME = "audit-ratchet.json"
DECIMALS = 6

Key = tuple[str, tuple[tuple[str, str], ...], str]


class AcceptedFinding(BaseModel):
    audit: str
    slice: Slice
    metric: str
    status: Literal["fail", "inconclusive", "borderline"]  # The last did not block, but might by chance next time.
    value: FiniteFloat
    low: FiniteFloat
    high: FiniteFloat
    n: int = Field(gt=0)
    doubted: bool = False


class AcceptedRun(BaseModel):
    ratchet: Literal[1]  # The format's version.
    accepted_on: date
    reason: str
    data_sha256: str | None = None
    depth: str | None = None
    seed: str | None = None
    findings: list[AcceptedFinding]

    @cached_property
    def by_key(self) -> dict[Key, AcceptedFinding]:
        return {key_of(each): each for each in self.findings}

    def find(self, finding: Finding) -> AcceptedFinding | None:
        """A run with `hide_text` stored aliases for the values of a user's own slices."""
        audit, slice, metric = key_of(finding)
        spellings = product(*(((key, value), (key, hidden_alias(value))) for key, value in slice))
        return next(filter(None, (self.by_key.get((audit, each, metric)) for each in spellings)), None)


def key_of(finding: Finding | AcceptedFinding) -> Key:
    return finding.audit, tuple(sorted(finding.slice.items())), finding.metric


def read_accepted_run(file: Path) -> AcceptedRun:
    try:
        return AcceptedRun.model_validate_json(read_text(file))
    except DataError as error:
        raise PolicyError(f"The ratchet {error} `sjp-audit accept` makes one.") from error
    except ValidationError as error:
        raise PolicyError(
            f"{file} is not a ratchet that this release can read ({first_problem(error)}). "
            "Restore it, or delete it and accept a run again."
        ) from None


def write_accepted_run(run: AcceptedRun, file: Path) -> None:
    """One finding a line, in a fixed order, so that a diff shows which ones moved."""
    head = json.dumps(run.model_dump(mode="json", exclude={"findings"}), indent=1, ensure_ascii=False)
    rows = ",\n".join(
        "  " + json.dumps(each.model_dump(exclude_defaults=True), ensure_ascii=False)
        for each in sorted(run.findings, key=key_of)
    )
    text = head.removesuffix("\n}") + f',\n "findings": [\n{rows}\n ]\n}}\n'
    try:
        with drafts_for(file.parent) as drafts:
            (drafts / file.name).write_text(text, encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise PolicyError(f"{file} cannot be written: {error.strerror}. Choose another --ratchet.") from error
