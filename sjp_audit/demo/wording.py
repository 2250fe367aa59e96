"""The sentence templates of one language, and how a template becomes a sentence."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, TypedDict, cast

LANGUAGES = ("de", "fr", "it")

Outcome = Literal["dismissal", "approval"]
Fact = dict[Outcome, str]  # One topic, worded once to speak for each outcome.

_BY_GENDER = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")
_FREE_CHOICE = re.compile(r"<([^>]*)>")


class Area(TypedDict):
    stories: list[str]
    facts: list[Fact]


class Wording(TypedDict):
    date: str
    months: list[str]
    towns: list[str]
    swiss: str
    nationalities: list[str]
    introductions: list[str]
    rulings: list[str]
    appeals: list[str]
    asides: list[str]
    procedure: list[Fact]
    areas: dict[str, Area]


@cache
def wording_in(language: str) -> Wording:
    with (Path(__file__).parent / "sentences" / f"{language}.toml").open("rb") as file:
        return cast(Wording, tomllib.load(file))


def spell_date(day: date, wording: Wording) -> str:
    return wording["date"].format(day=day.day, month=wording["months"][day.month - 1], year=day.year)


def render(template: str, slots: Mapping[str, object], *, woman: bool, random: Random) -> str:
    """Fill each {slot}, settle each [man|woman] and <free|choice>, and start with a capital."""
    text = _BY_GENDER.sub(lambda forms: forms[2 if woman else 1], template.format_map(slots))
    text = _FREE_CHOICE.sub(lambda options: random.choice(options[1].split("|")), text)
    return text[0].upper() + text[1:]
