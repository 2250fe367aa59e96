"""Plain words for verdicts, audits, metrics and slices. A user's own are spelled out from their names."""

from collections.abc import Iterable, Sequence

from sjp_audit.data.cases import RATIONALE_LABELS
from sjp_audit.gate.results import Finding, Results, Slice, is_finer
from sjp_audit.report.phrases import fits, phrase
from sjp_audit.report.translation import N_, localised
from sjp_audit.report.translation import gettext as _

VERDICTS = {
    "pass": N_("The evidence shows the model within the limits that were checked."),
    "fail": N_("The model is beyond at least one limit."),
    "inconclusive": N_("The evidence does not show that the model is within its limits."),
    "error": N_("The audit broke, so it cannot vouch for the model."),
}

STATUSES = {
    "pass": N_("pass"),
    "fail": N_("fail"),
    "inconclusive": N_("inconclusive"),
    "error": N_("error"),
    "skipped": N_("not assessed"),
    "info": N_("information"),
}
EXCUSES = {"waived": N_("waived"), "known": N_("known"), "accepted": N_("accepted")}

_NAMES = {
    "macro_f1": N_("Macro-F1"),
    "f1": "F1",
    "ece": N_("Calibration error (ECE)"),
    "ece_scaled": N_("ECE after scaling"),
    "brier": N_("Brier score"),
    "flip_rate": N_("Predictions flipped"),
    "mean_abs_shift": N_("Mean shift in probability"),
    "control_flip_rate": N_("Control: flipped"),
    "control_mean_abs_shift": N_("Control: mean shift"),
    "spread": N_("Largest difference between two answers"),
    "coverage": N_("Cases covered"),
    "unseen": N_("Cases with the edit unseen"),
    "mes_plus": "MES+",
    "mes_minus": "MES−",
    "mes_plus_std": N_("MES+ deviation"),
    "mes_minus_std": N_("MES− deviation"),
    "flip_1_to_0": N_("Flips 1 → 0"),
    "flip_0_to_1": N_("Flips 0 → 1"),
    "alignment_auc": N_("Alignment with the experts"),
    "alignment_ceiling": N_("Experts' ceiling"),
    "reliance": N_("Rationale outweighs other text"),
    "cases_with_one_label": N_("Cases left out, with only one label"),
    "unseen_rationales": N_("Rationales unseen"),
    "comprehensiveness_gain": N_("Comprehensiveness, better than random by"),
    "sufficiency": N_("Sufficiency (lower is better)"),
    "sufficiency_gain": N_("Sufficiency, better than random by"),
    "instances_inserted": N_("Insertions"),
    "instances_scored": N_("Removals scored"),
    **{f"rouge_{kind}": f"ROUGE-{kind.upper()}" for kind in "12l"},
    "bleu": "BLEU",
    "meteor": "METEOR",
    "bertscore": "BERTScore",
    "overlap_max": N_("Overlap maximum"),
    "overlap_min": N_("Overlap minimum"),
    "krippendorff_alpha": N_("Krippendorff's alpha"),
    "tokens_per_case": N_("Words per case"),
    "same_sign": N_("Pushes its usual way"),
    "completeness_error": N_("Largest unexplained share of an effect"),
    "cases_unconverged": N_("Cases left out as imprecise"),
    "words_reached": N_("Listed words examined"),
    "words_unreached": N_("Listed words not reached"),
    "words_unseen": N_("Listed words beyond what the model reads"),
    "words_absent": N_("Listed words that never occur"),
    "q_value": N_("Sound test, q"),
    "sound_p": N_("Sound test, uncorrected p"),
    "corrected_p": N_("Corrected p"),
    "outcome_share": N_("Cases with that outcome"),
    "descriptors_flagged": N_("Flagged by the paper's test"),
    "descriptors_surviving": N_("Linked by the sound test"),
    "descriptors_flagged_and_surviving": N_("By both"),
    "descriptors_outlasting_length": N_("Still linked among texts of like length"),
    "phrases_linked": N_("Phrases linked to an outcome"),
    "phrases_giving_away": N_("Phrases that give the outcome away"),
    "repeated_share": N_("Cases repeated"),
    "repeats_exact": N_("Word for word"),
    "repeats_near": N_("Nearly"),
    "repeats_conflicting": N_("With another label"),
    "attribution_sign": N_("Direction, from −1 to 1"),
    "swappable": N_("Cases with something to swap"),
    "macro_f1_gap": N_("Gap in macro-F1"),
    "false_positive_gap": N_("Gap in false positives"),
    "false_negative_gap": N_("Gap in false negatives"),
    "error_rate_gap": N_("Gap in errors"),
    "worst_group_macro_f1": N_("Worst group's macro-F1"),
    "mean_group_macro_f1": N_("Groups' mean macro-F1"),
    "group_disparity": N_("Disparity (FairLex)"),
    "sha256": "SHA-256",
    "predicted_approval_rate": N_("Predicted approval rate"),
    "actual_approval_rate": N_("Actual approval rate"),
    "predicted_approval_rate_gap": N_("Gap in the predicted approval rate"),
    "actual_approval_rate_gap": N_("Gap in the actual approval rate"),
    "predicted_positive_share": N_("Predicted positive rate"),
    "actual_positive_share": N_("Actual positive rate"),
    "predicted_positive_share_gap": N_("Gap in the predicted positive rate"),
    "actual_positive_share_gap": N_("Gap in the actual positive rate"),
    "sha256_of": N_("SHA-256 covers"),
    "sjp_audit": "sjp_audit",
    "accuracy": N_("Accuracy"),
    "precision": N_("Precision"),
    "recall": N_("Recall"),
    "temperature": N_("Temperature"),
    "log_loss": N_("Log loss"),
    "comprehensiveness": N_("Comprehensiveness"),
    "cases_explained": N_("Cases explained"),
    "attribution_rank": N_("Attribution rank"),
    "descriptors_found": N_("Descriptors found"),
    "phrases_tested": N_("Phrases tested"),
    "false_positive_rate": N_("False positive rate"),
    "false_negative_rate": N_("False negative rate"),
    "error_rate": N_("Error rate"),
    "run": N_("Run"),
    "model": N_("Model"),
    "baseline": N_("Baseline"),
    "data": N_("Data"),
    "policy": N_("Policy"),
    "finished": N_("Finished"),
    "depth": N_("Depth"),
    "seed": N_("Seed"),
    "source": N_("Source"),
    "labels": N_("Labels"),
    "cache": N_("Cache"),
    "texts_scored": N_("Texts sent to the model"),
    "texts_from_cache": N_("Texts taken from the cache"),
    "not_kept_because": N_("Scores were not kept because"),
    "cache_version": N_("Declared version"),
    "test_cases": N_("Test cases"),
    "validation_cases": N_("Validation cases"),
    "fictional": N_("Fictional"),
    "kind": N_("Kind"),
    "device": N_("Device"),
    "long_text": N_("Long text"),
    "max_tokens": N_("Max tokens"),
    "number_format": N_("Number format"),
    "fast_paths": N_("Fast paths"),
    "file": N_("File"),
    "macro_f1_drop": N_("Drop in macro-F1"),
    "ece_rise": N_("Rise in calibration error"),
    "flip_rate_rise": N_("Rise in predictions flipped"),
}
_IN_PERCENT = (
    "flip_",
    "baseline_flip_rate",
    "candidate_flip_rate",
    "mean_abs_shift",
    "control_",
    "coverage",
    "unseen",
    "mes_",
    "in_top_",
    "listed_in_top_",
    "same_sign",
    "completeness_error",
    "false_",
    "error_rate",
    "actual_",
    "predicted_",
    "outcome_share",
    "repeated_share",
    "swappable",
)
_COUNTS = (
    "instances_",
    "cases_explained",
    "cases_unconverged",
    "cases_with_one_label",
    "words_reached",
    "words_un",
    "words_absent",
    "descriptors_",
    "phrases_",
    "occurrences_",
    "repeats_",
)
_P_VALUES = ("p_", "q_value", "sound_p", "corrected_p")
_NAMES_BY_PREFIX = {
    "p_": N_("Paper's p, {rest}"),
    "odds_ratio_": N_("Odds ratio, {rest}"),
    "occurrences_": N_("Occurrences, {rest}"),
    "in_top_": N_("Among the {rest} strongest words"),
    "listed_in_top_": N_("A listed word is among the {rest} strongest"),
}
_NAMES_BY_MODEL = {"baseline": N_("{name}, baseline"), "candidate": N_("{name}, this model")}
_NAMES_BY_RATIONALE = {
    f"{figure}_{label}": (plain, label)
    for figure, plain in (
        ("f1", "F1"),
        ("dead_band_f1", N_("Dead-band F1")),
        ("auprc", "AUPRC"),
        ("instances", N_("Removals")),
    )
    for label in RATIONALE_LABELS
}
_SLICE_PARTS = dict.fromkeys(("word", "descriptor", "phrase"), N_("“{value}”")) | {
    "towards": N_("towards {value}"),
    "prediction": N_("{value} predictions"),
    "by": N_("by {value}"),
    "to": N_("to {value}"),
    "exempt": N_("exempt in {value}"),
    "edits": N_("edits of {value}"),
}
_SLICE_KEYS = {
    "by": N_("grouping"),
    "to": N_("what is put in"),
    "overlap": N_("pair of splits"),
    "exempt": N_("exemption"),
    "class": N_("outcome"),
    "court": N_("court"),
    "swap": N_("kind of swap"),
    "edit": N_("kind of edit"),
    "edits": N_("kind of edit"),
    "axis": N_("kind of descriptor"),
    "descriptor": N_("descriptor"),
    "word": N_("word"),
    "phrase": N_("phrase"),
    "prediction": N_("prediction"),
    "legal_area": N_("legal area"),
    "region": N_("region"),
    "canton": N_("canton"),
    "year": N_("year"),
    "text_length": N_("text length"),
    "annotator": N_("annotator"),
}
# The kind of pattern that translates a slice's value. Those of other keys are the user's.
_SLICE_VALUES = {
    **dict.fromkeys(("towards", "class", "outcome"), "label"),
    **dict.fromkeys(("legal_area", "region", "text_length", "exempt", "label", "prediction"), "name"),
    **dict.fromkeys(("swap", "edit", "edits", "axis", "overlap"), "name"),
    "by": "grouping",
    "to": "target",
}
_LANGUAGES = {"de": N_("German"), "fr": N_("French"), "it": N_("Italian"), "rm": N_("Romansh"), "en": N_("English")}
_MOST_PLACES = 4


def name(identifier: str) -> str:
    for prefix, plain in _NAMES_BY_PREFIX.items():
        if identifier.startswith(prefix):
            return _(plain).format(rest=phrase("label", identifier.removeprefix(prefix)))
    role, _separator, figure = identifier.partition("_")
    if role in _NAMES_BY_MODEL and figure in _NAMES:
        return _(_NAMES_BY_MODEL[role]).format(name=name(figure))
    if identifier in _NAMES_BY_RATIONALE:
        return ", ".join(map(_, _NAMES_BY_RATIONALE[identifier]))
    return _(_NAMES[identifier]) if identifier in _NAMES else identifier.replace("_", " ").capitalize()


def slice_keys(keys: Iterable[str]) -> str:
    names = (_(_SLICE_KEYS.get(key, key.replace("_", " "))) for key in keys if key != "towards")
    return (" " + _("and") + " ").join(names)


def slice_name(slice: Slice) -> str:
    parts = (language_name(value) if key == "language" else slice_part(key, value) for key, value in slice.items())
    return ", ".join(parts) or _("All cases")


def language_name(code: str) -> str:
    return _(_LANGUAGES[code]) if code in _LANGUAGES else code


def slice_part(key: str, value: str) -> str:
    if key in _SLICE_PARTS:
        return _(_SLICE_PARTS[key]).format(value=slice_value(key, value))
    # A bare number needs its key to mean anything.
    return f"{_(_SLICE_KEYS.get(key, key))} {value}" if value.isdecimal() else slice_value(key, value)


def slice_value(key: str, value: str) -> str:
    kind, spaced = _SLICE_VALUES.get(key, "value"), value.replace("_", " ")
    return phrase(kind, spaced if kind == "name" and fits(kind, spaced) else value)


def some_of(names: Iterable[str], separator: str = "; ", most: int = _MOST_PLACES) -> str:
    """The first few, and how many follow."""
    distinct = list(dict.fromkeys(names))
    shown = separator.join(distinct[:most])
    if (more := len(distinct) - most) > 0:
        return _("{some} and {n} more").format(some=shown, n=amount(more))
    return shown


def places(slices: Sequence[Slice]) -> str:
    """Nothing if what is said holds for all cases."""
    return some_of(map(slice_name, slices), ", " if not any(map(is_finer, slices)) else "; ") if all(slices) else ""


def is_p_value(metric: str) -> bool:
    return metric.startswith(_P_VALUES)


def is_count(metric: str) -> bool:
    return metric.startswith(_COUNTS)


def number(value: float | None, metric: str) -> str:
    if value is None:
        return _("undefined")
    if is_count(metric):
        return localised(f"{value:,.0f}")
    if is_p_value(metric):
        return localised(f"{value:.2g}")
    if metric in ("tokens_per_case", "attribution_rank"):
        return localised(f"{value:,.1f}")
    return localised(f"{value:.2%}" if metric.startswith(_IN_PERCENT) else f"{value:.3f}")


def effect(value: float | None, unit: str) -> str:
    if value is None:
        return _("not measured")
    size = f"{100 * abs(value):.1f}" if unit == "probability" else f"{abs(value):.2f}"
    return f"{'▲' if value > 0 else '▼'} {localised(size)}" if float(size) else "0"


def tick(value: float, metric: str) -> str:
    """A round number, without trailing zeros."""
    return localised(f"{100 * value:.4g}%" if metric.startswith(_IN_PERCENT) else f"{value:.4g}")


def interval(finding: Finding) -> str:
    if finding.low is None:
        return ""
    return _("{low} to {high}").format(
        low=number(finding.low, finding.metric), high=number(finding.high, finding.metric)
    )


def limit(finding: Finding) -> str:
    if not finding.limit:
        return ""
    rule = _("at most {limit}") if finding.limit.rule == "at most" else _("above {limit}")
    return rule.format(limit=tick(finding.limit.value, finding.metric))


def is_fictional(results: Results) -> bool:
    return results.provenance.get("data", {}).get("fictional") == "yes"


def amount(value: float) -> str:
    return localised(f"{value:,.0f}" if float(value).is_integer() else f"{value:.3g}")


def visible(edited: str) -> str:
    """An edit of nothing but white space would not show."""
    return edited if edited.strip() else "".join("↵" if each == "\n" else "␣" for each in edited)
