"""Failures that a user can act on. They are shown as a message, without a traceback."""


class AuditError(Exception):
    """The message names the cause and the remedy."""


class DataError(AuditError):
    """A table cannot be read as it stands."""


class ModelError(AuditError):
    """A model cannot be loaded, or gave something other than probabilities."""


class PolicyError(AuditError):
    """An option or `audit.toml` is wrong."""


class NotAssessable(AuditError):
    """The data lacks what an audit needs."""
