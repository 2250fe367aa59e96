"""The courts that are known, and finding a case's lower court among them."""

from sjp_audit.perturbations.courts.court import Court, built_in_pool
from sjp_audit.perturbations.courts.grammar import LANGUAGES


class Gazetteer:
    @property
    def languages(self) -> tuple[str, ...]:
        return LANGUAGES

    def pool(self, language: str) -> tuple[Court, ...]:
        """The courts that get inserted, in a stable order."""
        return built_in_pool(language)
