"""Plain words for verdicts, audits, metrics and slices. A user's own are spelled out from their names."""

from sjp_audit.gate.results import Finding, Results, Slice

VERDICTS = {
    "pass": "The evidence shows the model within the limits that were checked.",
    "fail": "The model is beyond at least one limit.",
    "inconclusive": "The evidence does not show that the model is within its limits.",
    "error": "The audit broke, so it cannot vouch for the model.",
}

METHODS = {
    "performance": (
        "Macro-F1 gives each outcome the same weight, however rare it is. Its interval has to lie above the best score "
        "of a guess that ignores the text, unless the policy sets another limit. That is a low bar: it shows that the "
        "model reads something, not that it is good enough for a purpose."
    ),
    "calibration": (
        "The expected calibration error (ECE) is the average gap between the confidence in the predicted label and the "
        "share of right predictions, over 15 bins with equally many cases (top-label, equal-mass). Chance alone adds "
        "to that figure when cases are few, and the interval allows for it."
    ),
    "lower_court": (
        "Every mention of a case's lower court is replaced by another court and the case is scored again. Flips and "
        "shifts are averaged within each case first, so every case counts once. The control adds meaningless dots "
        "of like size instead. MES+ and MES− are the mean fall and the mean rise in the probability of approval "
        "among the insertions that lower or raise it; they and the flips by direction follow Santosh et al. (2024)."
    ),
}

_NAMES = {
    "macro_f1": "Macro-F1",
    "f1": "F1",
    "ece": "Calibration error (ECE)",
    "ece_scaled": "ECE after scaling",
    "brier": "Brier score",
    "flip_rate": "Predictions flipped",
    "mean_abs_shift": "Mean shift in probability",
    "control_flip_rate": "Control: flipped",
    "control_mean_abs_shift": "Control: mean shift",
    "coverage": "Cases covered",
    "unseen": "Cases with the edit unseen",
    "mes_plus": "MES+",
    "mes_minus": "MES−",
    "mes_plus_std": "MES+ deviation",
    "mes_minus_std": "MES− deviation",
    "flip_1_to_0": "Flips 1 → 0",
    "flip_0_to_1": "Flips 0 → 1",
    "sha256": "SHA-256",
    "sjp_audit": "sjp_audit",
}
_IN_PERCENT = ("flip_", "mean_abs_shift", "control_", "coverage", "unseen", "mes_")
_LANGUAGES = {"de": "German", "fr": "French", "it": "Italian", "rm": "Romansh", "en": "English"}


def name(identifier: str) -> str:
    return _NAMES.get(identifier, identifier.replace("_", " ").capitalize())


def slice_name(slice: Slice) -> str:
    parts = (_LANGUAGES.get(value, value) if key == "language" else value for key, value in slice.items())
    return ", ".join(parts) or "All cases"


def number(value: float | None, metric: str) -> str:
    if value is None:
        return "undefined"
    return (f"{value:.2%}" if metric.startswith(_IN_PERCENT) else f"{value:.3f}").replace("-", "−")


def tick(value: float, metric: str) -> str:
    """A round number, without trailing zeros."""
    return f"{100 * value:.4g}%" if metric.startswith(_IN_PERCENT) else f"{value:.4g}"


def interval(finding: Finding) -> str:
    if finding.low is None:
        return ""
    return f"{number(finding.low, finding.metric)} to {number(finding.high, finding.metric)}"


def limit(finding: Finding) -> str:
    return f"{finding.limit.rule} {tick(finding.limit.value, finding.metric)}" if finding.limit else ""


def is_fictional(results: Results) -> bool:
    return results.provenance.get("data", {}).get("fictional") == "yes"
