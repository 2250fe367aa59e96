"""A model's checked answer in its own terms, which is what the cache keeps. No label of the task has come in yet."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sjp_audit.models.base import Decided
from sjp_audit.scoring.answers import read_answer, read_labels

_FLOAT = np.dtype("<f8")


class Reply(NamedTuple):
    content: list[str] | Decided  # One label, or one row, per text.
    columns: list[str] | None = None  # If the answer names them.
    warnings: Sequence[str] = ()  # Those that the model has raised since it was loaded.


def read_reply(answer: object, texts: Sequence[str], warnings: Sequence[str] = ()) -> Reply:
    answer, votes = answer if isinstance(answer, Decided) else (answer, None)
    if (given := read_labels(answer, texts)) is not None:
        return Reply(given, None, warnings)
    named, rows = read_answer(answer, texts)
    columns = list(map(str, named)) if named else None
    return Reply(Decided(rows, rows if votes is None else votes), columns, warnings)


def packed(reply: Reply) -> Iterator[bytes]:
    """For each text, a line of JSON and then any numbers."""
    if isinstance(reply.content, Decided):
        head = _head(None, reply)
        return (head + row.tobytes() for row in np.hstack(reply.content).astype(_FLOAT))
    return (_head(label, reply) for label in reply.content)


def unpacked(values: Mapping[bytes, bytes]) -> Iterator[tuple[list[bytes], Reply]]:
    """The keys in groups, each with its reply."""
    alike: defaultdict[tuple[bytes, int], dict[bytes, bytes]] = defaultdict(dict)
    for key, value in values.items():
        head, _, numbers = value.partition(b"\n")
        alike[head, len(numbers)][key] = numbers
    for (head, _), own in alike.items():
        label, columns, warnings = json.loads(head)
        if label is None:
            rows = np.frombuffer(b"".join(own.values()), _FLOAT).reshape(len(own), -1)
            yield list(own), Reply(Decided(*np.hsplit(rows, 2)), columns, warnings)
        else:
            yield list(own), Reply([label] * len(own), columns, warnings)


def _head(label: str | None, reply: Reply) -> bytes:
    return json.dumps([label, reply.columns, reply.warnings], separators=(",", ":")).encode() + b"\n"
