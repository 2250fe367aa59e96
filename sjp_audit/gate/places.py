"""Entries of the policy that apply to some of an audit's findings: limits and waivers."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, field_validator

from sjp_audit.data.cells import as_language, as_name
from sjp_audit.data.tables import snake_case
from sjp_audit.gate.results import Finding, Slice, is_finer

ALL_LANGUAGES = "all"  # The findings over all cases, as the test ids and the terminal name them.
ANY = "*"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class Place(BaseModel):
    """What is left out matches anything, so a language includes its finer slices."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    audit: Text
    language: Annotated[str | None, BeforeValidator(as_language)] = None
    slice: dict[str, Text] | None = None  # Empty for "no finer slice".
    metric: Text | None = None

    @field_validator("slice")
    @classmethod
    def _is_beyond_the_language(cls, slice: Slice | None) -> Slice | None:
        if slice and "language" in map(snake_case, slice):
            raise ValueError("write `language` beside `slice`, not in it")
        return slice

    @property
    def specificity(self) -> tuple[int, ...]:
        values = list((self.slice or {}).values())
        return len(values), len(values) - values.count(ANY), self.slice is not None, bool(self.language)

    @property
    def name(self) -> str:
        parts = ({"language": self.language} if self.language else {}) | (self.slice or {})
        return place_name(self.audit, parts, self.metric)

    def covers(self, audit: str, slice: Slice, metric: str) -> bool:
        return (
            audit == self.audit
            and self.metric in (None, metric)
            and self.language in (None, slice.get("language", ALL_LANGUAGES))
            and not (self.slice == {} and is_finer(slice))
            and all(_is_in(slice, key, value) for key, value in (self.slice or {}).items())
        )


def _is_in(slice: Slice, key: str, value: str) -> bool:
    """Whatever the letter case and the form of accents, which the data's reader evens out too."""
    found = (own for name, own in slice.items() if snake_case(name) == snake_case(key))
    return any(value in (ANY, own) or "" != as_name(value).casefold() == as_name(own).casefold() for own in found)


class LimitEntry(Place):
    metric: Text
    value: Number


class WaiverEntry(Place):
    reason: Text
    owner: Text
    expires: date

    @field_validator("expires", mode="before")
    @classmethod
    def _is_no_number(cls, expires: object) -> object:
        if isinstance(expires, int | float) or str(expires).isdecimal():  # It would be read as seconds since 1970.
            raise ValueError("write a date as year-month-day")
        return expires

    def waives(self, finding: Finding) -> bool:
        """A waiver for a bad figure must not also cover having no figure, so that takes `metric = "assessed"`."""
        applies = finding.status in ("fail", "inconclusive") and (finding.is_figure or self.metric == finding.metric)
        return applies and self.covers(finding.audit, finding.slice, finding.metric)


def most_specific(entries: Iterable[LimitEntry], *, is_ceiling: bool) -> LimitEntry | None:
    """Of equally specific ones the strictest, so that their order in the file means nothing."""
    return max(entries, key=lambda each: (each.specificity, -each.value if is_ceiling else each.value), default=None)


def place_name(audit: str, slice: Mapping[str, str], metric: str | None) -> str:
    return " ".join(filter(None, (audit, f"[{', '.join(slice.values())}]" if slice else None, metric)))
