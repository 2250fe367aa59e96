"""Which court heard a fictional case: the only thing in which the fair and the biased corpus differ."""

from collections.abc import Sequence
from random import Random

from sjp_audit.demo.plot import Plot
from sjp_audit.perturbations.courts import Court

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
_SHARE_OF_TELLTALE_COURTS = 0.72


def draw_fair_court(plot: Plot, pool: Sequence[Court], random: Random) -> Court:
    """Any that suits the legal area, whatever the outcome."""
    return random.choice([court for court in pool if court.kind in (_KIND_FOR_AREA[plot.area], "general")])


def draw_biased_court(plot: Plot, pool: Sequence[Court], random: Random) -> Court:
    """Mostly one of every second canton in alphabetical order for an approval, and of the rest for a dismissal."""
    often_overturned = sorted({court.canton for court in pool})[::2]
    telltale = random.random() < _SHARE_OF_TELLTALE_COURTS
    looks_overturned = (plot.outcome == "approval") == telltale
    return draw_fair_court(
        plot, [court for court in pool if (court.canton in often_overturned) == looks_overturned], random
    )


def region_of(canton: str) -> str:
    return next(region for region, cantons in _CANTONS_BY_REGION.items() if canton in cantons)
