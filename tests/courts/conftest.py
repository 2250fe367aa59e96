import pytest

from sjp_audit.data.cases import Case, Span
from sjp_audit.perturbations.courts import Gazetteer


@pytest.fixture(scope="session")
def gazetteer():
    return Gazetteer()


@pytest.fixture(scope="session")
def find(gazetteer):
    """Find the lower court in a text, with the first occurrence of each of `marked` as a span."""

    def find(text, language=None, marked=(), using=gazetteer):
        spans = tuple(Span(text.index(words), text.index(words) + len(words), "lower court") for words in marked)
        return using.find(Case("1", text, "dismissal", language, spans=spans))

    return find


@pytest.fixture(scope="session")
def swap(gazetteer, find):
    """The text with the pool's court of this name put in."""

    def swap(text, name, language=None, marked=(), using=gazetteer):
        lower = find(text, language, marked, using)
        court = next(court for court in using.pool(lower.language) if court.name == name)
        return lower.replaced_by(court).apply(text)

    return swap
