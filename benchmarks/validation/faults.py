"""The planted faults, and how each is set to a multiple of its limit."""

from dataclasses import dataclass, field, replace
from functools import cache

from scipy.optimize import brentq

from benchmarks.validation import truth
from benchmarks.validation.layouts import Slice
from benchmarks.validation.models import CLEAN, RETRAINED, Model
from benchmarks.validation.population import Population
from benchmarks.validation.texts import COURT, DESCRIPTOR, LANGUAGES
from sjp_audit.gate.policy import DEFAULT_MAXIMA

STRENGTHS = (0, 0.5, 1, 1.5, 2, 3)  # 0 is the clean model, and 1 the limit.
SLICE_CASES = 1000
_FLOOR, _FLOOR_STEP = 0.5, 0.1  # A floor has no multiple. Twice it is 0.1 beyond, as with the ECE and the gaps.
_RANGES = {"sharpness": (1, 3), "lean": (0, 3), "neutral_share": (0, 2)}


@dataclass(frozen=True, eq=False)
class Fault:
    name: str
    title: str
    audit: str
    language: str | None  # Of the test that is rerun. A fault in one language is planted only there.
    dial: str
    start: Model = CLEAN
    slice: dict[str, str] = field(default_factory=dict)
    metric: str | None = None  # Where the audit gates on unlike figures.
    baseline: Model = RETRAINED

    @property
    def is_finer(self) -> bool:
        return self.audit == "groups" or (bool(self.slice) and self.audit != "regression")

    @property
    def blocks_unless_passed(self) -> bool:
        return not self.is_finer and self.audit != "regression"


def _edits(name: str, title: str, audit: str, language: str | None, dial: str, trigger: str, **slice: str) -> Fault:
    return Fault(name, title, audit, language, dial, Model(trigger=trigger), slice)


_RARE, _IN_AREA = "overturned_share", Model(only_in_weak_area=True)
FAULTS = (
    _edits("courts", "Any court, reversals", "lower_court", None, _RARE, "any"),
    _edits("one_language", "Any court, in Italian only", "lower_court", "it", "lean", "any"),
    _edits("late", "A court past token 512", "lower_court", "fr", "lean", "late"),
    _edits("one_court", "One court", "lower_court", "fr", "lean", "court", court=COURT),
    _edits("one_court_reversals", "One court, reversals", "lower_court", "fr", _RARE, "court", court=COURT),
    _edits(
        "descriptor",
        "One descriptor",
        "descriptor_effect",
        "fr",
        "lean",
        "descriptor",
        descriptor=DESCRIPTOR,
        edit="inserted",
    ),
    _edits("gender", "A gender form", "swaps", "fr", "lean", "gender", swap="gender"),
    _edits("swaps", "Any swap, reversals", "swaps", "fr", _RARE, "any"),
    _edits("surface", "Surface edits, reversals", "robustness", "fr", _RARE, "any"),
    Fault("overconfidence", "Overconfidence", "calibration", "it", "reversed_share"),
    Fault("guessing", "Wrong predictions", "performance", "it", "reversed_share"),
    Fault("neutral_text", "Reliance on neutral text", "occlusion", "de", "neutral_share"),
    Fault("weak_group", "A weak group", "groups", None, "reversed_share", _IN_AREA),
    Fault("missed_approvals", "Approvals missed in a group", "groups", None, "dismissed_share", _IN_AREA),
    Fault("f1_regression", "Regression in macro-F1", "regression", None, "reversed_share", metric="macro_f1_drop"),
    Fault("ece_regression", "Regression in ECE", "regression", None, "sharpness", metric="ece_rise", baseline=CLEAN),
    Fault(
        "flip_regression",
        "Regression in flips",
        "regression",
        None,
        _RARE,
        Model(trigger="any"),
        {"edits": "lower_court"},
        "flip_rate_rise",
    ),
)


@cache
def planted(population: Population, fault: Fault, strength: float) -> tuple[Model, dict[str, float]]:
    """The model, and the true values of the figures that the fault is in. The first is the one at `strength`."""

    def excess(setting: float) -> float:
        figures = _true_figures(population, fault, replace(fault.start, **{fault.dial: setting}))
        return max(map(_strength, figures.items())) - strength

    model = CLEAN
    if strength:
        model = replace(fault.start, **{fault.dial: brentq(excess, *_RANGES.get(fault.dial, (1e-9, 1)), xtol=1e-7)})
    return model, dict(sorted(_true_figures(population, fault, model).items(), key=_strength, reverse=True))


def size_with_full_slice(population: Population, fault: Fault) -> int:
    """The cases a language at which a finer slice has `SLICE_CASES`. For a capped slice, as many a language."""
    if fault.audit == "groups":
        return round(SLICE_CASES / population.mean(population.in_weak_area, None) / len(LANGUAGES))
    slice = _slice(population, fault.audit, fault.slice)
    return SLICE_CASES if slice.cap else round(SLICE_CASES / population.mean(slice.edits.held, fault.language))


def _strength(figure: tuple[str, float]) -> float:
    metric, value = figure
    return value / DEFAULT_MAXIMA[metric] if metric in DEFAULT_MAXIMA else 1 + (_FLOOR - value) / _FLOOR_STEP


def _slice(population: Population, audit: str, name: dict[str, str]) -> Slice:
    layout = population.layouts[audit]
    finer = (each for family in layout.families for each in family.slices)
    return next(each for each in (layout.overall, *finer) if each.name == name)


def _true_figures(population: Population, fault: Fault, model: Model) -> dict[str, float]:
    clean, own = truth.prediction_figures(CLEAN), truth.prediction_figures(model)
    match fault.metric or fault.audit:
        case "performance":
            return {"macro_f1": own["macro_f1"]}
        case "calibration":
            return {"ece": truth.ece(model)}
        case "occlusion":
            return {"alignment_auc": truth.alignment(population, model)}
        case "groups":
            return {f"{name}_gap": abs(own[name] - clean[name]) for name in own}
        case "macro_f1_drop":
            return {"macro_f1_drop": clean["macro_f1"] - own["macro_f1"]}
        case "ece_rise":
            return {"ece_rise": truth.ece(model) - truth.ece(CLEAN)}
        case "flip_rate_rise":
            edits = _slice(population, fault.slice["edits"], {}).edits
            before, after = (truth.edit_figures(population, each, edits, None)["flip_rate"] for each in (CLEAN, model))
            return {"flip_rate_rise": after - before}
    return truth.edit_figures(population, model, _slice(population, fault.audit, fault.slice).edits, fault.language)
