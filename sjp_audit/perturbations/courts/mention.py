"""A place where a text names a court, and what that says about which court is meant."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from sjp_audit.perturbations.courts.court import Form, Kind

FEDERAL = "ch"


@dataclass(frozen=True, slots=True)
class Identity:
    """What is known of a court. An empty field is unknown."""

    court: str = ""
    canton: str = ""
    chamber: tuple[str, ...] = ()  # Its topics: ("appel", "pénal").
    kind: Kind = "general"
    seat: str = ""  # Tells apart courts that are known only by their literal names.

    def may_be(self, other: "Identity") -> bool:
        """Whether both can describe one and the same bench."""
        if _differ(self.canton, other.canton) or _differ(self.seat, other.seat):
            return False
        if _differ(self.court, other.court):
            return self._is_successor_of(other) or other._is_successor_of(self)
        if self.chamber and other.chamber:
            return _same_chamber(self.chamber, other.chamber)
        if self.court and other.court:
            return True
        chamber, whole = (other, self) if other.chamber else (self, other)
        return whole.canton != FEDERAL and whole.kind in ("general", chamber.kind)

    def shares_court_with(self, other: "Identity") -> bool:
        """Whether both can be benches of one court."""
        elsewhere = _differ(self.canton, other.canton) or _differ(self.seat, other.seat)
        return self.may_be(other) or (bool(self.court) and self.court == other.court and not elsewhere)

    def completed_by(self, other: "Identity") -> "Identity":
        return Identity(
            (self.court or other.court) if self.canton else (other.court or self.court),
            self.canton or other.canton,
            max(self.chamber, other.chamber, key=len),
            other.kind if self.kind == "general" else self.kind,
            self.seat or other.seat,
        )

    def _is_successor_of(self, other: "Identity") -> bool:
        # Administrative and insurance courts became chambers, and judgments of those years use both names.
        if other.court not in ("administrative", "insurance") or self.canton == FEDERAL:
            return False
        if self.chamber:
            return self.kind == other.kind
        return (self.court, self.canton, other.court) == ("cantonal", "", "insurance")  # Short for the longer name.


class Standing(IntEnum):
    """The claim of a mention to be the lower court. The highest in a text wins."""

    DEPENDENT = 0  # Could be any court's chamber, the Federal Supreme Court's too.
    BOARD = 1  # An appeals board, as came directly below the Federal Supreme Court before 2007.
    ASIDE = 2  # In brackets, in lower case, or where a party wants the case sent back to.
    COURT = 3


@dataclass(frozen=True, slots=True)
class Mention:
    """A court's name in a text, without its article."""

    start: int
    end: int
    identity: Identity
    form: Form
    standing: Standing = Standing.COURT
    restates: bool = False  # Another name for the court just before it: "(ci-après: ...)", "(heute: ...)".
    in_compound: bool = False  # The "obergericht" of "obergerichtlich".


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other


def _same_chamber(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer[: len(shorter)] == shorter or set(one) == set(other)


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """In order of position. Of two that overlap, the earlier is kept, then the longer, then the first given."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return kept
