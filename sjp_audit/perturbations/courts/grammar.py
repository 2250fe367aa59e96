"""Articles, gender and case of court names, from `data/grammar`."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, cast

from sjp_audit.perturbations.courts.patterns import compiled, read_data

Gender = Literal["m", "f", "n"]
LANGUAGES = ("de", "fr", "it")
_NEVER = "(?!)"


@dataclass(frozen=True, slots=True)
class Noun:
    """A name as a dictionary would list it."""

    text: str
    gender: Gender


@dataclass(frozen=True, slots=True)
class Article:
    """An article, with any preposition that fuses with it, in each gender."""

    role: str
    m: str
    f: str
    n: str | None = None
    elided: str | None = None
    after: str | None = None

    def form(self, gender: Gender) -> str:
        return {"m": self.m, "f": self.f, "n": self.n or self.m}[gender]


class Grammar:
    def __init__(self, data: dict[str, Any]) -> None:
        self.articles = tuple(Article(**row) for row in data.get("articles", ()))
        self._default_gender: Gender = data.get("default_gender", "n")
        heads = "|".join(f"(?P<{gender}>{nouns})" for gender, nouns in data.get("heads", {}).items())
        self._head = compiled(rf"\b(?:{heads or _NEVER})\b")
        self._elides = compiled(data.get("elides_before", _NEVER))
        self._declension = {
            role: [(re.compile(pattern), rewrite) for pattern, rewrite in rules]
            for role, rules in data.get("declension", {}).items()
        }

    def noun(self, name: str) -> Noun:
        head = self._head.search(name)
        return Noun(name, cast(Gender, head.lastgroup) if head else self._default_gender)

    def phrase(self, noun: Noun, role: str) -> str:
        article = next((row for row in self.articles if row.role == role and not row.after), None)
        return self.article_for(noun, article) + self.declined(noun, role) if article else noun.text

    def article_for(self, noun: Noun, article: Article) -> str:
        """With the space that follows it, if one does."""
        if article.elided and self._elides.match(noun.text):
            return article.elided
        return f"{article.form(noun.gender)} "

    def declined(self, noun: Noun, role: str) -> str:
        text = noun.text
        for pattern, rewrite in self._declension.get(role, ()):
            text = pattern.sub(rewrite, text, count=1)
        return text


@cache
def grammar_of(language: str | None) -> Grammar:
    """In other languages names are swapped as they stand."""
    return Grammar(read_data(f"grammar/{language}") if language in LANGUAGES else {})
