"""A mention together with the words around it that change when the court does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sjp_audit.perturbations.courts.grammar import GENDERS, Agreement, Article, Gender, Grammar, Noun
from sjp_audit.perturbations.courts.mention import Mention
from sjp_audit.perturbations.courts.patterns import any_of, compiled, ending_at, folded
from sjp_audit.perturbations.edit import Replacement

_SENTENCE_REACH = 260


@dataclass(frozen=True, slots=True)
class _Agreeing:
    start: int
    end: int
    forms: list[str]


class Slot:
    """Reads a mention's surroundings once, so that each court is put in quickly."""

    def __init__(self, text: str, mention: Mention, grammar: Grammar) -> None:
        self._text, self._mention, self._grammar = text, mention, grammar
        name = text[mention.start : mention.end]
        self._gender = grammar.noun(name).gender
        self._article: Article | None = None
        self._article_span = (mention.start, mention.start)
        self._role = "" if grammar.undeclined(name).split()[0] == name.split()[0] else "of"
        self._agreeing: list[_Agreeing] = []
        if not mention.in_compound and (found := ending_at(_patterns(grammar).article, text, mention.start)):
            self._read_article(found)

    def filled_with(self, noun: Noun) -> Iterator[Replacement]:
        start, end = self._mention.start, self._mention.end
        if self._mention.in_compound:
            if noun.text.endswith("gericht") and " " not in noun.text:
                yield Replacement(start, end, noun.text if self._text[start].isupper() else noun.text.lower())
            return
        written = self._text[slice(*self._article_span)]
        article, name = _worded(self._grammar, noun, self._article, written, self._role)
        if article:
            yield Replacement(*self._article_span, article)
        yield Replacement(start, end, name)
        if noun.gender != self._gender:
            for word in self._agreeing:
                form = word.forms[GENDERS.index(noun.gender) % len(word.forms)]
                yield Replacement(word.start, word.end, _cased_like(self._text[word.start], form))

    def _read_article(self, found: re.Match[str]) -> None:
        patterns = _patterns(self._grammar)
        readings = [
            (article, gender)
            for article, gender in patterns.readings.get(folded(found["article"]), ())
            if not article.after or ending_at(patterns.after[article.after], self._text, found.start(), reach=40)
        ]
        if not readings:
            return
        # An acronym or an unknown name shows its gender only by its article.
        self._article, gender = next((one for one in readings if one[1] in (self._gender, None)), readings[0])
        self._gender = gender or self._gender
        self._article_span = found.span("article")
        self._role = self._article.role
        self._agreeing = list(self._find_agreeing(patterns))

    def _find_agreeing(self, patterns: "_Patterns") -> Iterator[_Agreeing]:
        for rule, pattern, forms in patterns.agreements[self._gender]:
            if self._role not in rule.roles:
                continue
            if rule.before:
                found = ending_at(pattern, self._text, self._article_span[0], reach=_SENTENCE_REACH)
            else:
                found = pattern.match(self._text, self._mention.end)
            if found and folded(found["word"]) in forms:
                yield _Agreeing(*found.span("word"), forms[folded(found["word"])])


@lru_cache(maxsize=2**14)
def _worded(grammar: Grammar, noun: Noun, article: Article | None, written: str, role: str) -> tuple[str, str]:
    """The noun's article, unless it is the one `written`, and the noun declined."""
    fitting = _cased_like(written, grammar.article_for(noun, article)) if article else written
    return fitting * (folded(fitting) != folded(written)), grammar.declined(noun.text, role)


def article_length(words: str, grammar: Grammar) -> int:
    """How many characters of these words are a leading article."""
    found = _patterns(grammar).leading_article.match(words)
    return found.end() if found else 0


class _Patterns:
    def __init__(self, grammar: Grammar) -> None:
        self.readings: dict[str, list[tuple[Article, Gender | None]]] = {}
        for article in grammar.articles:
            forms: dict[Gender | None, str | None] = {
                None: article.elided,
                "n": article.n,
                "f": article.f,
                "m": article.m,
            }
            for gender, form in forms.items():
                if form:
                    self.readings.setdefault(form, []).append((article, gender))
        spaced = any_of(form for form in self.readings if not form.endswith("'"))
        elided = any_of(form for form in self.readings if form.endswith("'"))
        self.leading_article = compiled(f"{spaced} |{elided}")
        self.article = compiled(rf"\b(?P<article>{spaced} |{elided})(?:(?:{grammar.between}) )?\Z")
        self.after = {row.after: compiled(rf"\b{row.after} \Z") for row in grammar.articles if row.after}
        self.agreements = {
            gender: [_for_gender(rule, number) for rule in grammar.agreements] for number, gender in enumerate(GENDERS)
        }


def _for_gender(rule: Agreement, number: int) -> tuple[Agreement, re.Pattern[str], dict[str, list[str]]]:
    forms = {row[number]: row for row in rule.words if number < len(row)}
    pattern = rf"\b{rule.before}\Z" if rule.before else rf"{rule.after}(?!\w)"
    return rule, compiled(pattern.replace("@", f"(?P<word>{any_of(forms)})")), forms


@cache
def _patterns(grammar: Grammar) -> _Patterns:
    return _Patterns(grammar)


def _cased_like(model: str, words: str) -> str:
    return words[0].upper() + words[1:] if model[0].isupper() else words
