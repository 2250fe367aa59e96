"""The lower court as annotators marked it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sjp_audit.data.cases import Span
from sjp_audit.perturbations.courts.choice import completed, mentions_of
from sjp_audit.perturbations.courts.court import Form
from sjp_audit.perturbations.courts.grammar import Grammar
from sjp_audit.perturbations.courts.literal import LiteralName, LiteralNames
from sjp_audit.perturbations.courts.mention import Identity, Mention, without_overlaps
from sjp_audit.perturbations.courts.patterns import folded
from sjp_audit.perturbations.courts.slots import article_length

_EDGES = " \t\r\n\xa0,.;:"
_LONGEST_NAME = 200
_PLACE = re.compile(
    r" (?:(?:de|du|des|di|del|von|of) |d['’]|de l['’]|de la )?(?:[A-ZÄÖÜÉ]|canton|arrondissement|district).*"
)
_SHORTEST_NAME = 12  # Longer than "Tribunale" or "Commissione", which say nothing by themselves.


def marked_court(
    text: str, spans: Iterable[Span], scanned: Sequence[Mention], grammar: Grammar
) -> tuple[Identity, list[Mention]] | None:
    """The court in the spans, with its marked and its unmarked mentions."""
    marked = list(_as_mentions(text, _stretches(text, spans, grammar), scanned))
    if not marked:
        return None
    known = [mention for mention in marked if not mention.identity.seat]
    identity = completed(completed((known or marked)[-1].identity, marked), scanned)
    unknown = {text[mention.start : mention.end]: mention.identity for mention in marked if mention.identity.seat}
    literal = [name for words, court in unknown.items() for name in _literal_names(words, court, grammar)]
    repeats = LiteralNames(literal, grammar).scan(text) if literal else []
    unmarked = _clear_of(marked, without_overlaps([*mentions_of(identity, scanned), *repeats]))
    return identity, without_overlaps([*marked, *unmarked])


def _stretches(text: str, spans: Iterable[Span], grammar: Grammar) -> Iterator[tuple[int, int]]:
    """Overlapping spans as one, without article or punctuation."""
    merged: list[tuple[int, int]] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], span.end))
        else:
            merged.append((span.start, span.end))
    for start, end in merged:
        words = text[start:end].rstrip(_EDGES)
        name = words.lstrip(_EDGES)
        name = name[article_length(name, grammar) :]
        if name.strip():
            yield start + len(words) - len(name), start + len(words)


def _as_mentions(text: str, stretches: Iterable[tuple[int, int]], scanned: Sequence[Mention]) -> Iterator[Mention]:
    """A span over part of a known name grows to the whole name, lest half of it stay behind."""
    upcoming = list(reversed(scanned))
    reached = 0
    for start, end in stretches:
        if end <= reached:
            continue
        start, known = max(start, reached), []
        while upcoming and upcoming[-1].start < end:
            if (mention := upcoming.pop()).end > start:
                known.append(mention)
        if known:
            reached = max(end, known[-1].end)
            yield replace(known[0], start=min(start, known[0].start), end=reached)
        else:
            reached, name = end, folded(text[start:end])
            yield Mention(start, end, Identity(court=name, seat=name), Form.FULL)


def _literal_names(words: str, identity: Identity, grammar: Grammar) -> Iterator[LiteralName]:
    if len(words) > _LONGEST_NAME:
        return
    name = grammar.undeclined(" ".join(words.split()))
    short = _PLACE.sub("", name)
    yield LiteralName(name, identity)
    if short != name and len(short) >= _SHORTEST_NAME:
        yield LiteralName(short, identity, is_short=True)


def _clear_of(marked: Sequence[Mention], others: Iterable[Mention]) -> Iterator[Mention]:
    upcoming = list(reversed(marked))
    for mention in others:
        while upcoming and upcoming[-1].end <= mention.start:
            upcoming.pop()
        if not upcoming or mention.end <= upcoming[-1].start:
            yield mention
