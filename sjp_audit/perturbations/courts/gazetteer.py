"""The courts that are known, and finding a case's lower court among them."""

from pathlib import Path

from sjp_audit.data.cases import Case
from sjp_audit.data.languages import likely_language
from sjp_audit.perturbations.courts.court import Court, built_in_pool
from sjp_audit.perturbations.courts.finder import Finder
from sjp_audit.perturbations.courts.grammar import LANGUAGES
from sjp_audit.perturbations.courts.lower_court import LowerCourt
from sjp_audit.perturbations.courts.own import read_own_courts
from sjp_audit.perturbations.per_case import once_per_case


class Gazetteer:
    """The built-in courts, and those in the table `own`, whose format is in docs/courts.md."""

    def __init__(self, own: Path | None = None) -> None:
        self._own = read_own_courts(own) if own else []
        self.languages = tuple(sorted({*LANGUAGES, *(own.court.language for own in self._own)}))
        self._finders: dict[str, Finder] = {}

    def pool(self, language: str) -> tuple[Court, ...]:
        """The courts that get inserted, in a stable order."""
        courts = [*built_in_pool(language), *(own.court for own in self._own if own.court.language == language)]
        return tuple({court.name: court for court in courts}.values())

    def find(self, case: Case) -> LowerCourt | None:
        if case.language:
            return _found(case, self._finder(case.language)) if case.language in self.languages else None
        likely = guess if (guess := likely_language(case.text)) in LANGUAGES else None
        # A user's language can look like one of ours, and has no list of common words to tell it by.
        for language in self.languages:
            if (not likely or language not in LANGUAGES) and self._finder(language).names_a_court(case.text):
                return _found(case, self._finder(language))
        return _found(case, self._finder(likely)) if likely else None

    def _finder(self, language: str) -> Finder:
        if language not in self._finders:
            own = [own for own in self._own if own.court.language == language]
            self._finders[language] = Finder(language, own, self.pool(language))
        return self._finders[language]


@once_per_case
def _found(case: Case, finder: Finder) -> LowerCourt | None:
    return finder.find(case)
