"""Joining and comparing the replies of several copies of a model."""

from collections.abc import Sequence

import numpy as np

from sjp_audit.errors import ModelError
from sjp_audit.models.base import Decided
from sjp_audit.scoring.reply import Reply

TOLERANCE = 0.005  # Between devices. A quarter of the default limit on shifts.


def as_one_answer(replies: Sequence[Reply]) -> object:
    """What the model would have answered to all their texts at once."""
    if any(isinstance(reply.content, Decided) for reply in replies):
        replies = list(map(_whole_numbers_as_probabilities, replies))
    if len(set(map(_form, replies))) > 1:
        raise ModelError("The model's answers changed their form or their labels between calls. Return one kind.")
    if not isinstance(replies[0].content, Decided):
        return [label for reply in replies for label in reply.content]
    if replies[0].columns:  # Their order may differ from reply to reply.
        return [row for reply in replies for row in _rows(reply)]
    return Decided(*map(np.concatenate, zip(*(reply.content for reply in replies), strict=True)))


def are_alike(one: Reply, other: Reply) -> bool:
    return all(
        first.keys() == second.keys() and all(abs(first[label] - second[label]) <= TOLERANCE for label in first)
        for first, second in zip(_rows(one), _rows(other), strict=True)
    )


def _whole_numbers_as_probabilities(reply: Reply) -> Reply:
    """`min(1, p)` can give one worker nothing else."""
    if isinstance(reply.content, Decided) or not set(reply.content) <= {"0", "1"}:
        return reply
    rows = np.eye(2)[list(map(int, reply.content))]
    return reply._replace(content=Decided(rows, rows))


def _form(reply: Reply) -> object:
    if not isinstance(reply.content, Decided):
        return None
    return frozenset(reply.columns) if reply.columns else reply.content.probabilities.shape[1]


def _rows(reply: Reply) -> list[dict[object, float]]:
    if not isinstance(reply.content, Decided):
        return [{label: 1} for label in reply.content]
    rows = reply.content.probabilities.tolist()
    return [dict(zip(reply.columns or range(len(row)), row, strict=True)) for row in rows]
