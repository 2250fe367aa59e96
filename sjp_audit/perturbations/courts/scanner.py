"""Read every name of a Swiss upper court in a text: [chamber of] court [canton] [, chamber,]."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sjp_audit.perturbations.courts.court import Form, Kind
from sjp_audit.perturbations.courts.mention import FEDERAL, Identity, Mention, Standing
from sjp_audit.perturbations.courts.names import CourtType, Names
from sjp_audit.perturbations.courts.patterns import ending_at

_MOST_PARTS = 3  # "Chambre pénale de la Section pénale de la Cour suprême"
_TOPIC_STEM = 5  # Letters enough to tell topics apart, too few to hold an ending.
_AFTER_COMMA = re.compile(r",\s*\Z")


def scan(text: str, names: Names) -> list[Mention]:
    found = list(_read_all(text, names))
    for number, (earlier, later) in enumerate(pairwise(found), 1):
        if names.restating.fullmatch(text, earlier.end, later.start):
            found[number] = replace(later, restates=True)
    present = {mention.identity.court for mention in found}
    outranked = {court.id for court in names.types.values() if court.below and court.below in present}
    return [mention for mention in found if mention.identity.canton or mention.identity.court not in outranked]


def home_of(name: str, names: Names) -> str:
    return next((canton for canton, chambers in names.homes.items() if chambers.search(name)), "")


def only_canton_in(text: str, names: Names) -> str:
    """Once is too little: that is often a party's address."""
    cantons = [match.lastgroup or "" for match in names.canton.finditer(text)]
    return cantons[0] if len(cantons) > 1 and len(set(cantons)) == 1 else ""


def _read_all(text: str, names: Names) -> Iterator[Mention]:
    position = 0
    while first := names.unit.search(text, position):
        last = _last_unit(first, names)
        court = next((court for group, court in names.types.items() if last[group]), None)
        position = last.end()
        if last["compound"] and court:
            if last is first:
                identity = Identity(court.id, court.home, kind=court.kind)
                yield Mention(*last.span(), identity, Form.COURT, Standing.DEPENDENT, in_compound=True)
            continue
        position, apposition = _read_tail(text, position, names)
        chamber = text[first.start() : last.start() if court else last.end()] + apposition
        if mention := _identified(text, first.start(), position, court, chamber, names):
            yield mention


def _last_unit(unit: re.Match[str], names: Names) -> re.Match[str]:
    for _ in range(_MOST_PARTS - 1):
        link = unit["chamber"] and names.link.match(unit.string, unit.end())
        following = link and names.unit.match(unit.string, link.end())
        if not following:
            break
        unit = following
    return unit


def _read_tail(text: str, end: int, names: Names) -> tuple[int, str]:
    """Where a name ends once its canton and any chambers after it are read, and those chambers."""
    place = names.place.match(text, end)
    if place and not place[0].startswith(","):
        end = place.end()
    appositions: list[str] = []
    while len(appositions) < _MOST_PARTS and (apposition := names.apposition.match(text, end)):
        appositions.append(apposition[0])
        end = apposition.end()
    if appositions and not place and (place := names.place.match(text, end)):
        end = place.end()
    elif appositions and "," in appositions[-1] and (comma := names.closing_comma.match(text, end)):
        end = comma.end()
    return end, " ".join(appositions)


def _identified(text: str, start: int, end: int, court: CourtType | None, chamber: str, names: Names) -> Mention | None:
    name = text[start:end]
    named = names.canton.search(name)
    canton = named.lastgroup or "" if named else ""
    federal = court is not None and court.home == FEDERAL
    if ending_at(names.not_after, text, start, reach=25):
        return None
    if not canton and not federal and (names.elsewhere.match(text, end) or (court and court.placed)):
        return None
    if court and canton in court.not_in:
        return None
    if not court and not canton and (names.other_court.match(text, end) or ending_at(_AFTER_COMMA, text, start)):
        return None

    standing = Standing.COURT
    if not court and not canton and names.dependent.fullmatch(name):
        if ending_at(names.presiding, text, start):
            return None
        standing = Standing.DEPENDENT
    elif court and court.board:
        standing = Standing.BOARD
    elif (name.islower() and not canton) or ending_at(names.aside, text, start, reach=120):
        standing = Standing.ASIDE

    topics = list(names.topic.finditer(chamber))
    identity = Identity(
        canton=canton,
        chamber=tuple(topic[0].lower()[:_TOPIC_STEM] for topic in topics),
        kind=_kind_of(list(names.topic.finditer(name)) if court and court.board else topics, names),
    )
    if court:
        identity = identity.completed_by(Identity(court.id, court.home, kind=court.kind))
        if federal:
            identity = replace(identity, canton=FEDERAL)
    return Mention(start, end, identity, _form(bool(chamber), bool(court), bool(canton) or federal), standing)


def _kind_of(topics: list[re.Match[str]], names: Names) -> Kind:
    kinds = {topic.lastgroup for topic in topics}
    return next((kind for kind in names.kinds if kind in kinds), "general")


def _form(has_chamber: bool, has_court: bool, has_place: bool) -> Form:
    if has_place:
        return Form.FULL if has_chamber else Form.WITHOUT_CHAMBER
    if has_court:
        return Form.WITHOUT_PLACE if has_chamber else Form.COURT
    return Form.CHAMBER
