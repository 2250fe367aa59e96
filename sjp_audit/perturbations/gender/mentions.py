"""The words of a text that stand for someone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sjp_audit.perturbations.gender.forms import Gender, Turn
from sjp_audit.perturbations.gender.grammar import Grammar, Kind

_WORD = re.compile(r"(?P<name>(?:[A-Z]{1,2}\.){1,3})_+|[^\W\d_]+")
# Far beyond any agreement. Unbounded, `regex` would search the rest of the text for a word that a pattern requires.
_REACH = 10_000


class Unclear(Exception):
    """A swap could come out wrong, for the reason given."""


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    kind: Kind
    name: str | None  # The letters of an anonymised name.
    gender: Gender | None
    is_subject: bool
    turns: list[Turn]  # The word itself and its article.


def find_mentions(text: str, grammar: Grammar) -> Iterator[Mention]:
    for word in _WORD.finditer(text):
        for rule in grammar.rules_for(word[0]):
            if not (match := rule.in_context.match(text, word.start())):
                continue
            turns = grammar.turns(match)
            if len({turn.gender for turn in turns}) > 1:
                continue  # The article belongs to another grammatical case, and so to another rule.
            if rule.kind == "obstacle":
                raise Unclear("a marriage, several appellants or another obstacle")
            if rule.kind != "nobody":
                is_subject = rule.is_subject
                if is_subject is None:
                    is_subject = bool(grammar.before_subject.match(text, word.start()))
                gender = turns[0].gender if turns else rule.gender
                yield Mention(*word.span(), rule.kind, word["name"], gender, is_subject, turns)
            break


def agreeing_words(mention: Mention, text: str, grammar: Grammar) -> list[Turn]:
    """The mention's own words, and the adjectives, participles and nouns that agree with it."""
    turns = list(mention.turns)
    for agreement in grammar.agreements:
        applies = mention.is_subject or not agreement.needs_subject
        at = mention.start if agreement.is_before else mention.end
        if applies and (match := agreement.pattern.match(text, at, at + _REACH)):
            turns += grammar.turns(match)
    return turns
