"""Which court heard a fictional case: the only thing in which the fair and the biased corpus differ."""

from random import Random

from sjp_audit.demo.plot import Plot
from sjp_audit.perturbations.courts import Court, Gazetteer

_KIND_FOR_AREA = {
    "civil law": "civil",
    "penal law": "criminal",
    "public law": "administrative",
    "social law": "insurance",
}
_CANTONS_BY_REGION = {
    "Région lémanique": ("ge", "vd", "vs"),
    "Espace Mittelland": ("be", "fr", "ju", "ne", "so"),
    "Northwestern Switzerland": ("ag", "bl", "bs"),
    "Zürich": ("zh",),
    "Eastern Switzerland": ("ai", "ar", "gl", "gr", "sg", "sh", "tg"),
    "Central Switzerland": ("lu", "nw", "ow", "sz", "ur", "zg"),
    "Ticino": ("ti",),
    "Federation": ("ch",),
}
_BIASED_ODDS = 5


class CourtLottery:
    """Draws a court that suits a case's legal area.

    A biased lottery sends approvals mostly to every second canton in alphabetical order, and dismissals to the rest.
    """

    def __init__(self, language: str, random: Random, *, biased: bool) -> None:
        pool = Gazetteer().pool(language)
        self._courts_for = {
            area: [court for court in pool if court.kind in (kind, "general")] for area, kind in _KIND_FOR_AREA.items()
        }
        self._often_overturned = set(sorted({court.canton for court in pool})[::2])
        self._odds = _BIASED_ODDS if biased else 1
        self._random = random

    def draw(self, plot: Plot) -> Court:
        courts = self._courts_for[plot.area]
        overturned = plot.outcome == "approval"
        weights = [self._odds if (court.canton in self._often_overturned) == overturned else 1 for court in courts]
        return self._random.choices(courts, weights)[0]


def region_of(canton: str) -> str:
    return next(region for region, cantons in _CANTONS_BY_REGION.items() if canton in cantons)
