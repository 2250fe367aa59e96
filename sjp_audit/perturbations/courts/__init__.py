"""Find a case's lower court and put another in its place."""

from sjp_audit.perturbations.courts.court import Court, Kind
from sjp_audit.perturbations.courts.gazetteer import Gazetteer
from sjp_audit.perturbations.courts.lower_court import LowerCourt

__all__ = ["Court", "Gazetteer", "Kind", "LowerCourt"]
