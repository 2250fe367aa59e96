"""One language's patterns for the names of courts, from `data/names` and `data/cantons.toml`."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain

from sjp_audit.perturbations.courts.court import Kind
from sjp_audit.perturbations.courts.patterns import NEVER, compiled, initials_ahead, read_data


@dataclass(frozen=True, slots=True)
class CourtType:
    """A sort of court that one or several cantons have."""

    id: str
    kind: Kind
    names: str
    home: str = ""  # The canton that is meant when none is named.
    not_in: tuple[str, ...] = ()  # Cantons where a court of first instance has this name.
    below: str = ""  # A court whose presence shows this one to be of first instance.
    placed: bool = False  # So common abroad that it counts only with a canton.
    board: bool = False


class Names:
    def __init__(self, language: str) -> None:
        data = read_data(f"names/{language}")
        cantons = {code: names[language] for code, names in read_data("cantons").items()}
        self._parts = {key: value for key, value in data.items() if isinstance(value, str)} | {
            "canton": "|".join(names[0] for names in cantons.values()),
            "adjective_stem": "|".join(stem for names in cantons.values() for stem in names[1:]),
            "topic": "|".join(data["topics"].values()),
        }
        self.types = {f"type{number}": CourtType(**row) for number, row in enumerate(data["courts"])}
        self.homes = {canton: compiled(chambers) for canton, chambers in data.get("homes", {}).items()}
        self.acronyms = {acronym: compiled(expansion) for acronym, expansion in data["acronyms"].items()}

        courts = "|".join(f"(?P<{group}>{court.names})" for group, court in self.types.items())
        prefix, ending = ("(?:<prefix>)?", "<ending>") if "prefix" in data else ("", "")
        # A court or a chamber. What joins them, and what follows, is matched a piece at a time.
        self.unit = self._compiled(
            rf"\b(?=\w){prefix}(?:(?:{courts})(?:(?=(?P<compound><compound>)\b)|{ending}\b)|(?P<chamber><chamber>)\b)"
        )
        self.link = self._compiled("<link>")
        self.place = self._compiled(r",? <place>(?![\w-]\w)(?!\w)")
        self.apposition = self._compiled(
            r"\s*+,\s*+(?:<chamber>|<division>)(?=\s*+(?:[,.;:()]|\Z)| <place>| vom | du \d| del \d| h?a )"
            r"|\s*+\((?:<chamber>|<division>)\)|<capacity>\b"
        )
        # The comma that closes an apposition, unless a clause starts there too.
        self.closing_comma = self._compiled(r"\s*+,(?= (?!<clause>))")
        self.other_court = self._compiled("<other_court>")
        self.elsewhere = self._compiled("<elsewhere>")
        self.not_after = self._compiled(r"\b<not_after>\Z")
        self.restating = self._compiled(r"\s*+[(\[,–-]\s*+(?:<hereafter>|<renamed>)\b[^().;]{0,60}")
        self.dependent = self._compiled("<dependent>")
        self.presiding = self._compiled(r"<presiding>\Z")
        self.aside = self._compiled(r"(?:\b<remittal>|\([^()]*+)\Z")
        self.definition = self._compiled(
            r"\s*+\((?:<hereafter>\s*+:?\s*+)?(?:\w{2,3} )?((?-i:[A-Z][A-Za-z]{0,4}[A-Z]))[);,]"
        )
        self.topic = self._compiled(
            r"\b(?:" + "|".join(f"(?P<{kind}>{topics})" for kind, topics in data["topics"].items()) + ")"
        )
        self.kinds: tuple[Kind, ...] = tuple(data["topics"])
        groups = "|".join(_canton_group(code, *names) for code, names in cantons.items())
        self.canton = self._compiled(rf"{initials_ahead(chain(*cantons.values()))}\b(?:{groups})(?!\w)")

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        replaced = 1
        while replaced:
            pattern, replaced = re.subn(
                r"(?<!\?P)<(\w+)>", lambda key: f"(?:{self._parts.get(key[1], NEVER)})", pattern
            )
        return compiled(pattern)


def _canton_group(code: str, name: str, adjective_stem: str = NEVER) -> str:
    return rf"(?P<{code}>(?:{adjective_stem})\w{{0,2}}|{name})"


@cache
def names_in(language: str) -> Names:
    return Names(language)
