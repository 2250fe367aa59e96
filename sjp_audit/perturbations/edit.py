"""An edit of a case's text, kept as offsets so that thousands of variants cost little memory."""

from dataclasses import dataclass
from os.path import commonprefix


@dataclass(frozen=True, slots=True)
class Replacement:
    """Put `text` in place of the original's characters from `start` up to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Edit:
    """Replacements in order of position that do not overlap. `name` says what was put in."""

    name: str
    replacements: tuple[Replacement, ...]

    @classmethod
    def between(cls, original: str, edited: str, *, name: str) -> "Edit":
        """The edit from the first differing character to the last."""
        start = len(commonprefix([original, edited]))
        tail = len(commonprefix([original[start:][::-1], edited[start:][::-1]]))
        return cls(name, (Replacement(start, len(original) - tail, edited[start : len(edited) - tail]),))

    def apply(self, original: str) -> str:
        pieces, position = [], 0
        for replacement in self.replacements:
            pieces += [original[position : replacement.start], replacement.text]
            position = replacement.end
        return "".join([*pieces, original[position:]])
