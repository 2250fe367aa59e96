"""Finding the lower court in one language."""

from collections.abc import Sequence
from dataclasses import replace

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.courts.acronyms import acronym_mentions
from sjp_audit.perturbations.courts.choice import appealed_court, mentions_of
from sjp_audit.perturbations.courts.court import Court
from sjp_audit.perturbations.courts.grammar import LANGUAGES, grammar_of
from sjp_audit.perturbations.courts.literal import LiteralNames
from sjp_audit.perturbations.courts.lower_court import LowerCourt
from sjp_audit.perturbations.courts.marked import marked_court
from sjp_audit.perturbations.courts.mention import Identity, Mention, without_overlaps
from sjp_audit.perturbations.courts.names import Names, names_in
from sjp_audit.perturbations.courts.own import OwnCourt
from sjp_audit.perturbations.courts.scanner import home_of, only_canton_in, scan


class Finder:
    def __init__(self, language: str, own: Sequence[OwnCourt], pool: Sequence[Court]) -> None:
        self._language = language
        self._grammar = grammar_of(language)
        self._names = names_in(language) if language in LANGUAGES else None
        self._own = LiteralNames([name for court in own for name in court.names], self._grammar) if own else None
        self._pool = {court: self._scan(court.name)[0].identity for court in pool}

    def find(self, case: Case) -> LowerCourt | None:
        text, scanned = case.text, self._scan(case.text)
        spans = [span for span in case.spans if span.label == "lower court"]
        found = marked_court(text, spans, scanned, self._grammar) or _unmarked_court(scanned)
        if found is None:
            return None
        identity, mentions = found
        if self._names:
            mentions = without_overlaps([*mentions, *acronym_mentions(text, identity, mentions, self._names)])
            identity, mentions = _with_canton(text, identity, mentions, self._names)
        return LowerCourt(text, self._language, identity, mentions, self._pool)

    def names_a_court(self, text: str) -> bool:
        return appealed_court(self._scan(text)) is not None

    def _scan(self, text: str) -> list[Mention]:
        built_in = scan(text, self._names) if self._names else []
        if not self._own:
            return built_in
        # Where both know a name, the built-in reading also knows its chambers and short forms.
        placed = [mention for mention in built_in if mention.identity.canton]
        return without_overlaps([*placed, *self._own.scan(text), *built_in])


def _unmarked_court(scanned: Sequence[Mention]) -> tuple[Identity, list[Mention]] | None:
    identity = appealed_court(scanned)
    mentions = mentions_of(identity, scanned) if identity else []
    return (identity, mentions) if identity and mentions else None


def _with_canton(
    text: str, identity: Identity, mentions: list[Mention], names: Names
) -> tuple[Identity, list[Mention]]:
    """Where no mention names the canton, the chamber may give it away, or else the rest of the text."""
    if identity.canton:
        return identity, mentions
    if home := home_of(" / ".join(text[mention.start : mention.end] for mention in mentions), names):
        identity = replace(identity, canton=home)
        return identity, [replace(mention, identity=identity) for mention in mentions]
    return replace(identity, canton=only_canton_in(text, names)), mentions
