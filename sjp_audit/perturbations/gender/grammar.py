"""A language's rules, compiled from its data file. docs/gender.md describes the format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal

import regex

from sjp_audit.data.toml_file import packaged_toml
from sjp_audit.perturbations.gender.forms import Forms, Gender, Turn

Kind = Literal[
    "appellant",  # A noun that can only mean the party.
    "protagonist",  # A noun for whom the case is about, such as the insured.
    "litigant",  # A noun that could mean either side, such as the claimant.
    "person",  # A private person.
    "outsider",  # An authority, a company, or someone who acts in office.
    "pronoun",  # Points back to anyone.
    "personal",  # Points back to a private person.
    "official",  # Carries on the last subject, even if the party was named since.
    "authority",  # A pronoun that does what only an outsider can.
    "latter",  # Points back to the last noun.
    "nobody",  # Only looks like a mention.
    "obstacle",  # Rules the case out.
]


class LazyPattern:
    """Compiled when a text first needs it: compiling all takes as long as swapping hundreds of cases."""

    def __init__(self, source: str, compile: Callable[[str], regex.Pattern[str]]) -> None:
        self._source, self._compile = source, compile

    @cached_property
    def match(self) -> Callable[..., regex.Match[str] | None]:
        return self._compile(self._source).match


@dataclass(frozen=True, slots=True)
class Rule:
    """How to read a word between certain others."""

    kind: Kind
    word: regex.Pattern[str]
    in_context: LazyPattern
    gender: Gender | None
    is_subject: bool | None  # `None` leaves it to the words before.


@dataclass(frozen=True, slots=True)
class Agreement:
    """Where words that agree with a mention stand."""

    pattern: LazyPattern
    is_before: bool
    needs_subject: bool


class Grammar:
    def __init__(self, language: str) -> None:
        data = packaged_toml(__name__, language)
        self._forms = {name: Forms(table) for name, table in data["forms"].items()}
        self._parts: dict[str, str] = {
            "name": r"(?-i:(?:\p{Lu}{1,2}\.){1,3})_++",
            "capital": r"(?-i:\p{Lu})",
            "small": r"(?-i:\p{Ll})",
            **{name: f"(?P<{name}>{forms.pattern})" for name, forms in self._forms.items()},
            **data["parts"],
        }
        self.before_subject = self._compiled("(?<={before_subject})")
        self.appeals = self._compiled("{appeals}")
        self.determiner = self._compiled(r"\b{determiner}")
        self._rules = [
            Rule(
                rule["kind"],
                self._compiled(rule["word"]),
                LazyPattern(
                    rf"(?<={rule.get('before', '')})(?:{rule['word']})(?!\w)(?={rule.get('after', '')})", self._compiled
                ),
                rule.get("gender"),
                rule.get("subject"),
            )
            for rule in data["rules"]
        ]
        self.agreements = [
            Agreement(
                LazyPattern(f"(?<={each['before']})" if "before" in each else each["after"], self._compiled),
                "before" in each,
                each.get("subject", False),
            )
            for each in data["agreements"]
        ]
        self.rules_for = lru_cache(maxsize=2**16)(self._rules_for)

    def turns(self, match: regex.Match[str]) -> list[Turn]:
        """The words that a pattern's tables matched."""
        spans = ((name, span) for name in match.re.groupindex for span in match.spans(name))
        return [self._forms[name].turn(match.string, *span) for name, span in spans]

    def _rules_for(self, word: str) -> tuple[Rule, ...]:
        return tuple(rule for rule in self._rules if rule.word.fullmatch(word))

    def _compiled(self, pattern: str) -> regex.Pattern[str]:
        # Possessive, so that a long run of white space is never read twice.
        return regex.compile(self._expanded(pattern).replace(" ", r"(?:\s++)"), regex.IGNORECASE)

    def _expanded(self, pattern: str) -> str:
        one_line = regex.sub(r"\n\s*", "", pattern)
        return regex.sub(r"\{([a-z_]+)\}", lambda part: f"(?:{self._expanded(self._parts[part[1]])})", one_line)


grammar_of = cache(Grammar)
