"""Find courts that are known only by their literal names: a user's own, and marked ones the gazetteer lacks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sjp_audit.perturbations.courts.court import Form
from sjp_audit.perturbations.courts.grammar import Grammar
from sjp_audit.perturbations.courts.mention import Identity, Mention, Standing
from sjp_audit.perturbations.courts.patterns import any_of, compiled, folded

# After a short name, this makes it another court's: "Bezirksgericht Uster", "Tribunal de police de Nyon".
_ANOTHER_PLACE = compiled(
    r" (?:(?:de|du|des|di|del|von|of) |d'|de l'|de la )?(?-i:[A-ZÄÖÜÉ][a-zäöüéè])| fédéral| federale"
)


@dataclass(frozen=True, slots=True)
class LiteralName:
    text: str
    identity: Identity
    is_short: bool = False


class LiteralNames:
    def __init__(self, names: Iterable[LiteralName], grammar: Grammar) -> None:
        self._names = {
            folded(spelling): name
            for name in sorted(names, key=lambda name: not name.is_short)
            for spelling in grammar.inflections(name.text)
        }
        self._pattern = compiled(rf"(?<!\w){any_of(self._names)}(?!\w)")

    def scan(self, text: str) -> list[Mention]:
        return [mention for match in self._pattern.finditer(text) if (mention := self._mention(match))]

    def _mention(self, match: re.Match[str]) -> Mention | None:
        name = self._names.get(folded(match[0]))
        if name is None or (name.is_short and _ANOTHER_PLACE.match(match.string, match.end())):
            return None
        if name.is_short:
            return Mention(*match.span(), name.identity, Form.COURT, Standing.DEPENDENT)
        return Mention(*match.span(), name.identity, Form.FULL)
