"""The people in a text, and which of them appeals."""

from typing import NamedTuple

from sjp_audit.perturbations.gender.forms import Gender, Turn
from sjp_audit.perturbations.gender.grammar import Grammar
from sjp_audit.perturbations.gender.mentions import Mention, Unclear, agreeing_words, find_mentions

_OPENING = 120  # Characters within which a text introduces whom it is about.


class Someone(NamedTuple):
    is_party: bool
    is_private: bool
    gender: Gender | None


class Cast:
    """Raises `Unclear` unless one private person appeals."""

    def __init__(self, text: str, grammar: Grammar) -> None:
        self.text, self.grammar = text, grammar
        self.mentions = list(find_mentions(text, grammar))
        self._outsiders = {each.name: each.gender for each in self.mentions if each.name and each.kind == "outsider"}
        named = [each for each in self.mentions if each.name and each.name not in self._outsiders]
        self._by_name: dict[str | None, list[Mention]] = {}
        for each in named:
            self._by_name.setdefault(each.name, []).append(each)
        self._turns: dict[int, list[Turn]] = {}
        self._genders: dict[str | None, set[Gender]] = {}
        self._subjects = {each.name for each in named if each.is_subject}
        # The last to appeal, since earlier appeals went to lower courts.
        subjects = (each for each in reversed(self.mentions) if each.is_subject)
        self.appealing = next((each for each in subjects if grammar.appeals.match(text, each.end)), None)
        self.party_name = self._party_name(named)
        self.party_comes_first = not named or named[0].name == self.party_name

    def agreeing_words(self, mention: Mention) -> list[Turn]:
        """Found on demand and once, since this is the slowest step."""
        if mention.start not in self._turns:
            self._turns[mention.start] = agreeing_words(mention, self.text, self.grammar)
        return self._turns[mention.start]

    def stated_gender(self) -> Gender | None:
        """What the party's name and the word for "appellant" agree on."""
        nouns = {each.gender for each in self.mentions if each.kind == "appellant" and each.gender}
        by_name = self._genders_of(self.party_name)
        if len(nouns | by_name) > 1:
            raise Unclear("both genders")
        appeals_by_name = self.appealing and self.appealing.name
        if nouns == {"female"} and self._outsiders and not by_name and not appeals_by_name:
            raise Unclear("the appellant is no private person")  # Companies are feminine.
        return next(iter(nouns | by_name), None)

    def bearer(self, name: str) -> Someone | None:
        """Whom another name than the party's stands for. `None` if it never acts, like a place."""
        if name in self._outsiders:
            return Someone(is_party=False, is_private=False, gender=self._outsiders[name])
        genders = self._genders_of(name)
        if not genders and name not in self._subjects:
            return None
        return Someone(is_party=False, is_private=True, gender=next(iter(genders)) if len(genders) == 1 else None)

    def _genders_of(self, name: str | None) -> set[Gender]:
        if name not in self._genders:
            mentions = self._by_name.get(name, ())
            self._genders[name] = {turn.gender for each in mentions for turn in self.agreeing_words(each)}
        return self._genders[name]

    def _party_name(self, named: list[Mention]) -> str | None:
        if self.appealing is None:
            if all(each.kind != "appellant" for each in self.mentions):
                raise Unclear("no appellant found")
        elif self.appealing.name in self._by_name:
            return self.appealing.name
        elif self.appealing.kind in ("outsider", "person"):
            raise Unclear("the appellant is no private person")
        if not named:
            return None
        is_introduced = named[0].start < _OPENING and self._genders_of(named[0].name)
        if not is_introduced and len(self._by_name) > 1:
            raise Unclear("no appellant found")
        return named[0].name
