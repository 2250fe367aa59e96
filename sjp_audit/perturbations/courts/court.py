"""A court that can be inserted, and the longer and shorter names it goes by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Literal

from sjp_audit.perturbations.courts.grammar import Noun, grammar_of
from sjp_audit.perturbations.courts.patterns import read_data

Kind = Literal["general", "civil", "criminal", "administrative", "insurance"]


class Form(Enum):
    """How much of a court's name is given."""

    FULL = auto()  # Chambre civile de la Cour de justice du canton de Genève
    WITHOUT_CHAMBER = auto()  # Cour de justice du canton de Genève
    WITHOUT_PLACE = auto()  # Chambre civile de la Cour de justice
    COURT = auto()  # Cour de justice
    CHAMBER = auto()  # Chambre civile


@dataclass(frozen=True, slots=True)
class Court:
    name: str
    language: str
    canton: str  # "ch" for a federal court; empty where a user's table gives none.
    kind: Kind
    forms: Mapping[Form, Noun] = field(compare=False, repr=False)

    def phrase(self, role: Literal["subject", "of"]) -> str:
        """The full name with its article."""
        return grammar_of(self.language).phrase(self.forms[Form.FULL], role)


@cache
def built_in_pool(language: str) -> tuple[Court, ...]:
    return tuple(_from_parts(language, *row) for row in read_data("pool").get(language, ()))


def _from_parts(language: str, canton: str, kind: Kind, chamber: str, court: str, place: str) -> Court:
    grammar = grammar_of(language)
    unplaced = f"{chamber} {grammar.phrase(grammar.noun(court), 'of')}" if chamber else court
    names = {
        Form.FULL: f"{unplaced} {place}".strip(),
        Form.WITHOUT_CHAMBER: f"{court} {place}".strip(),
        Form.WITHOUT_PLACE: unplaced,
        Form.COURT: court,
        Form.CHAMBER: chamber or court,
    }
    return Court(names[Form.FULL], language, canton, kind, {form: grammar.noun(name) for form, name in names.items()})
