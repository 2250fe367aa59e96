"""Taking a descriptor out of a case, and putting one in."""

import re
from dataclasses import dataclass, field

from sjp_audit.data.cases import Case
from sjp_audit.data.lexicon import Descriptor, Lexicon, Match
from sjp_audit.perturbations.edit import Edit, Replacement
from sjp_audit.perturbations.occlusion.removal import removal
from sjp_audit.perturbations.per_case import once_per_case

# An anonymised name such as `A._`, unless it is that of a place or a company.
_PERSON = re.compile(
    r"(?<![\w.])(?<!\b[àa] )(?<!\bin )(?:[A-Z]\.){1,3}_++(?!\w| (?:SA|S\.A|AG|S[àa]rl|GmbH|Sagl|Ltd|Inc)\b)"
)


@dataclass(frozen=True, eq=False)
class DescribedCase:
    """A case with the descriptors that it holds."""

    case: Case
    language: str | None  # That of the descriptors which apply to it.
    contained: frozenset[Descriptor]
    # Without those inside a longer descriptor, which is edited as a whole.
    removable: dict[Descriptor, list[Match]] = field(repr=False)

    @classmethod
    def of(cls, case: Case, lexicon: Lexicon) -> "DescribedCase":
        return cls(case, *_described(case, lexicon))

    def without(self, descriptor: Descriptor) -> Edit:
        """Every occurrence gives way to the neutral word, or to nothing."""
        text, matches = self.case.text, self.removable[descriptor]
        if (neutral := descriptor.neutral) is None:
            return Edit(descriptor.form, removal(text, [(match.start, match.end) for match in matches]).replacements)
        capitalised = neutral[:1].upper() + neutral[1:]
        return Edit(
            descriptor.form,
            tuple(
                Replacement(
                    start, end, capitalised if text[start].isupper() > descriptor.form[0].isupper() else neutral
                )
                for _, start, end in matches
            ),
        )

    def with_added(self, descriptor: Descriptor) -> Edit:
        return added(self.case.text, descriptor)


@once_per_case
def _described(case: Case, lexicon: Lexicon) -> tuple[str | None, frozenset[Descriptor], dict[Descriptor, list[Match]]]:
    matches = lexicon.find(case.text, case.language)
    removable: dict[Descriptor, list[Match]] = {}
    end = 0
    for match in matches:
        if match.start >= end:
            removable.setdefault(match.descriptor, []).append(match)
            end = match.end
    return lexicon.language_of(case.text, case.language), frozenset(match.descriptor for match in matches), removable


def added(text: str, *descriptors: Descriptor) -> Edit:
    """In brackets after the first person, or else before the text. A sentence would add other words too."""
    forms = ", ".join(each.form for each in descriptors)
    if person := _PERSON.search(text):
        return Edit(forms, (Replacement(person.end(), person.end(), f" ({forms})"),))
    return Edit(forms, (Replacement(0, 0, f"({forms}) "),))
