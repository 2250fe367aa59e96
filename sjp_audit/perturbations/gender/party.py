"""Which mentions mean the party."""

from collections import Counter, deque
from typing import NamedTuple

from sjp_audit.perturbations.gender.cast import Cast, Someone
from sjp_audit.perturbations.gender.forms import Gender
from sjp_audit.perturbations.gender.mentions import Mention, Unclear

_MEMORY = 30  # Mentions that a pronoun can reach back over.
_ALIAS = 40  # Characters between a name and the role that a bracket gives it.
_LATTER = 200  # Characters that "the latter" can reach back over.
_PRONOUNS = ("pronoun", "official", "authority")


class _Seen(NamedTuple):
    mention: Mention
    who: Someone


def find_party(cast: Cast) -> tuple[Gender, list[Mention]]:
    """The party's gender and mentions. Raises `Unclear` if any mention could mean the party or another."""
    gender = cast.stated_gender() or _likely_gender(cast)
    reading = _Reading(cast, gender, stops_at_doubt=True)
    if reading.has_doubt:
        raise Unclear("a word could mean the party or another")
    return gender, reading.of_party


def _likely_gender(cast: Cast) -> Gender:
    """That of most words that would mean the party if gender were no clue."""
    votes = Counter(each.gender for each in _Reading(cast, None).of_party)
    if votes["male"] == votes["female"]:
        raise Unclear("nothing shows a gender")
    return "male" if votes["male"] > votes["female"] else "female"


class _Reading:
    """One pass over the mentions. Within it, `None` stands for "the party or another"."""

    def __init__(self, cast: Cast, gender: Gender | None, *, stops_at_doubt: bool = False) -> None:
        self._cast = cast
        self._party = Someone(is_party=True, is_private=True, gender=gender)
        self._recent: deque[_Seen] = deque(maxlen=_MEMORY)
        self._roles: dict[str, Someone] = {}
        self.of_party: list[Mention] = []
        self.has_doubt = False
        for mention in cast.mentions:
            if mention.name:
                who = self._party if mention.name == cast.party_name else cast.bearer(mention.name)
            else:
                who = self._who(mention)
                self.has_doubt |= who is None
                if self.has_doubt and stops_at_doubt:
                    break
            if who:
                self._recent.appendleft(_Seen(mention, who))
                if who.is_party:
                    self.of_party.append(mention)

    def _who(self, mention: Mention) -> Someone | None:
        if mention.kind == "appellant" or mention is self._cast.appealing:
            return self._party
        is_private = mention.kind in ("person", "personal", "protagonist", "litigant")
        stranger = Someone(is_party=False, is_private=is_private, gender=mention.gender)
        if mention.kind in ("person", "outsider", "authority"):
            return stranger
        candidates = [each for each in self._recent if _agree(each.who.gender, mention.gender)]
        if mention.kind in ("protagonist", "litigant"):
            return self._holder_of_role(mention, candidates, stranger)
        if mention.kind == "latter":
            return self._latter(mention, candidates, stranger)
        if mention.kind == "personal":
            private = [each for each in candidates if each.who.is_private]
            return self._antecedent(mention, private) if private else self._protagonist(stranger)
        return self._antecedent(mention, candidates) if candidates else stranger

    def _protagonist(self, stranger: Someone) -> Someone | None:
        if not _agree(self._party.gender, stranger.gender):
            return stranger
        return self._party if self._cast.party_comes_first else None

    def _holder_of_role(self, mention: Mention, candidates: list[_Seen], stranger: Someone) -> Someone | None:
        role = self._cast.text[mention.start : mention.end].lower()
        if candidates and self._is_alias(candidates[0].mention, mention):
            self._roles[role] = candidates[0].who
        if role in self._roles:
            return self._roles[role]
        if mention.kind == "protagonist":
            return self._protagonist(stranger)
        return None if _agree(self._party.gender, mention.gender) else stranger

    def _is_alias(self, name: Mention, role: Mention) -> bool:
        """As in "A._ (hereafter: the claimant)"."""
        return bool(name.name) and role.start - name.end < _ALIAS and "(" in self._cast.text[name.end : name.end + 2]

    def _latter(self, mention: Mention, candidates: list[_Seen], stranger: Someone) -> Someone | None:
        last = next((each for each in candidates if each.mention.kind not in _PRONOUNS), None)
        if not last or mention.start - last.mention.end > _LATTER:
            return stranger
        noun_between = self._cast.grammar.determiner.search(self._cast.text, last.mention.end, mention.start)
        return None if last.who.is_party and noun_between and not mention.is_subject else last.who

    def _antecedent(self, mention: Mention, candidates: list[_Seen]) -> Someone | None:
        """A subject carries on the last subject, and any other pronoun the last mention."""
        last = candidates[0].who
        subject = next((each.who for each in candidates if each.mention.is_subject), last)
        chosen = subject if mention.is_subject or mention.kind == "official" else last
        if chosen.is_party or not _agree(self._party.gender, mention.gender):
            return chosen
        # Two private people of one gender cannot be told apart by position alone.
        return None if chosen.is_private or (last.is_party and mention.kind != "official") else chosen


def _agree(one: Gender | None, other: Gender | None) -> bool:
    return one is None or other is None or one == other
