"""Failures that a user can act on. They are shown as a message, without a traceback."""

import traceback
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError


class AuditError(Exception):
    """The message names the cause and the remedy."""


class DataError(AuditError):
    """A table cannot be read as it stands."""


class ModelError(AuditError):
    """A model cannot be loaded, or gave something other than probabilities."""


class UnusableModel(AuditError):
    """The run has to stop, as when the model hangs. No `ModelError`, which an audit may catch and carry on."""


class ErraticModel(UnusableModel):
    """The model does not repeat its answers, so none of them counts."""


class PolicyError(AuditError):
    """An option or `audit.toml` is wrong."""


class NotAssessable(AuditError):
    """The data lacks what an audit needs."""


class BudgetSpent(AuditError):
    """The run has used the model calls or the time that it was given."""


def describe(error: BaseException) -> str:
    """An exception from foreign code on one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if len(frames) > 1 else ""
    return f"{type(error).__name__}: {error}{place}"


def first_problem(error: "ValidationError") -> str:
    return worded(error.errors()[0])


def worded(problem: Mapping[str, Any]) -> str:
    """What pydantic found wrong in a file, with its key if it has one."""
    key, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    return f"`{key}`: {message}" if key else message
