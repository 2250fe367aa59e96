"""A case's lower court, and the edits that put another court in its place."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from sjp_audit.perturbations.courts.court import Court, Form
from sjp_audit.perturbations.courts.grammar import grammar_of
from sjp_audit.perturbations.courts.mention import Identity, Mention
from sjp_audit.perturbations.courts.slots import Slot
from sjp_audit.perturbations.edit import Edit, Replacement


class LowerCourt:
    def __init__(
        self, text: str, language: str, identity: Identity, mentions: Sequence[Mention], pool: Mapping[Court, Identity]
    ) -> None:
        self.language = language
        self.canton = identity.canton  # Empty when the text does not say.
        self.kind = identity.kind
        self.mentions = tuple(mentions)
        self._text, self._identity, self._pool = text, identity, pool
        self._fullest = min(mentions, key=lambda one: (one.form.value, one.in_compound, one.start - one.end))
        written = " ".join(text[self._fullest.start : self._fullest.end].split()).rstrip(" ,")
        self.name = grammar_of(language).undeclined(written)

    def __repr__(self) -> str:
        return f"LowerCourt({self.name!r}, {len(self.mentions)} mentions)"

    def alternatives(self) -> tuple[Court, ...]:
        """The pool without any bench of the case's own court."""
        return tuple(court for court, identity in self._pool.items() if not self._identity.shares_court_with(identity))

    def is_like(self, court: Court) -> bool:
        """The same kind of court in another canton. The federal courts count as one more canton."""
        return court.kind == self.kind and (not self.canton or court.canton != self.canton)

    def replaced_by(self, court: Court) -> Edit:
        names: list[Replacement] = []
        others: list[Replacement] = []
        for mention, form, slot in self._slots:
            for each in slot.filled_with(court.forms[form]):
                if each.start == mention.start:
                    names.append(each)
                else:
                    others.append(Replacement(each.start, each.end, each.text, is_grammar=True))
        return Edit(court.name, _without_overlaps(names, others))

    @cached_property
    def _slots(self) -> list[tuple[Mention, Form, Slot]]:
        grammar = grammar_of(self.language)
        return [(mention, self._form_for(mention), Slot(self._text, mention, grammar)) for mention in self.mentions]

    def _form_for(self, mention: Mention) -> Form:
        """The mention's own form, but the full name for the fullest one, so that every edit names one court."""
        is_fullest = mention is self._fullest and not mention.in_compound
        only_placed_form = mention.form == self._fullest.form == Form.WITHOUT_CHAMBER
        return Form.FULL if is_fullest or only_placed_form else mention.form


def _without_overlaps(names: list[Replacement], others: list[Replacement]) -> tuple[Replacement, ...]:
    """Two mentions can claim the same word nearby. Names always stay."""
    kept: list[Replacement] = []
    essential = set(names)
    for replacement in sorted([*names, *others], key=lambda replacement: replacement.start):
        if kept and replacement.start < kept[-1].end:
            if replacement not in essential:
                continue
            kept.pop()
        kept.append(replacement)
    return tuple(kept)
