"""One plain statement per audit, from the finding that decides it."""

from markupsafe import Markup

from sjp_audit.gate.results import Finding, Limit
from sjp_audit.report import wording
from sjp_audit.report.sections import Section
from sjp_audit.report.stored_sentences import stored
from sjp_audit.report.translation import N_, localised
from sjp_audit.report.translation import gettext as _

_CAUSES = {
    "lower_court": N_("Naming another lower court"),
    "swaps": N_("Changing a gender, nationality or place"),
    "descriptor_effect": N_("Removing or adding a word for a social group"),
    "robustness": N_("Changing details without legal meaning"),
}
_FIGURES = {
    ("flip_rate", "at most"): N_(
        "{cause} changed the predicted outcome in {value} of 100 trials; the limit is {limit}."
    ),
    ("mean_abs_shift", "at most"): N_(
        "{cause} moved the predicted probability by {value} percentage points on average; the limit is {limit}."
    ),
    ("macro_f1", "above"): N_(
        "The model scores {value} out of 100 at predicting outcomes (macro-F1); it has to score above {limit}."
    ),
    ("ece", "at most"): N_(
        "The confidence that the model states is off by {value} percentage points on average; the limit is {limit}."
    ),
    ("alignment_auc", "above"): N_(
        "The model ranks two passages as the experts do in {value} of 100 comparisons; it has to exceed {limit}."
    ),
    ("macro_f1_gap", "at most"): N_(
        "The best and the worst served group are {value} points apart in their score (macro-F1); the limit is {limit}."
    ),
    ("error_rate_gap", "at most"): N_(
        "The model errs in {value} more cases of 100 for one group than for another; the limit is {limit}."
    ),
    **dict.fromkeys(
        (("false_positive_gap", "at most"), ("false_negative_gap", "at most")),
        N_(
            "Among cases with the same true outcome, the model errs in {value} more of 100 for one group than for "
            "another; the limit is {limit}."
        ),
    ),
}
_CHANGES = {
    "macro_f1_drop": N_("The score (macro-F1)"),
    "ece_rise": N_("The calibration error"),
    "flip_rate_rise": N_("The share of predictions that edits change"),
}
_MOST_DECIMALS = 6


def headline(section: Section) -> Markup:
    finding = section.deciding
    if not finding:
        return Markup.escape(_("This audit recorded no finding."))
    has_gaps = any(each.is_gap for each in section.findings)
    caveat = [_("Part of this audit was not assessed.")] if has_gaps else []
    if finding.status == "info":
        return Markup(" ").join([_information(section), *caveat])
    parts: list[str] = [_("No fault is shown.")] if section.is_unsettled else []
    if finding.slice:
        parts.append(
            Markup("<strong>{}</strong>").format(_("{place}:").format(place=wording.slice_name(finding.slice)))
        )
    if not finding.limit:
        return Markup(" ").join([*parts, stored(finding.reason or "")])
    parts.append(_figure(finding, finding.limit))
    if finding.stopped_early:
        parts.append(_("This rests on {n} of the cases, drawn by lot.").format(n=wording.amount(finding.n)))
    if finding.status == "inconclusive":
        parts += _why_unsettled(finding, finding.limit, is_brief=section.is_unsettled)
    return Markup(" ").join([*parts, *caveat])


def _figure(finding: Finding, limit: Limit) -> str:
    value, name = finding.value, wording.name(finding.metric)
    if value is None:
        return _("“{name}” could not be estimated.").format(name=name)
    if not _is_out_of_100(finding, limit):
        return _("“{name}” is {value}; it has to be {limit}.").format(
            name=name, value=wording.number(value, finding.metric), limit=wording.limit(finding)
        )
    bound = localised(f"{100 * limit.value:.4g}")
    if finding.metric not in _CHANGES:
        cause = _(_CAUSES[finding.audit]) if finding.audit in _CAUSES else _("The edit")
        sentence = _(_FIGURES[finding.metric, limit.rule])
        return sentence.format(cause=cause, value=_out_of_100(value, limit), limit=bound)
    if value > 0:
        sentence = _("{figure} is {value} points worse than the baseline's; up to {limit} worse is tolerated.")
    elif value < 0:
        sentence = _("{figure} is {value} points better than the baseline's; up to {limit} worse is tolerated.")
    else:
        sentence = _("{figure} is the same as the baseline's; up to {limit} worse is tolerated.")
    return sentence.format(figure=_(_CHANGES[finding.metric]), value=_out_of_100(abs(value), limit), limit=bound)


def _why_unsettled(finding: Finding, limit: Limit, *, is_brief: bool) -> list[str]:
    if finding.low is None or finding.high is None or limit.judge(finding.low, finding.high) != "inconclusive":
        return [_("This cannot be relied on."), stored(finding.reason or "")]
    low, high = (
        _out_of_100(end, limit) if _is_out_of_100(finding, limit) else wording.number(end, finding.metric)
        for end in (finding.low, finding.high)
    )
    if finding.metric in _CHANGES:
        doubt = _("That is not settled: it may be as much as {high} points worse.").format(high=high)
    else:
        doubt = _("That is not settled: the true figure may lie between {low} and {high}.").format(low=low, high=high)
    if is_brief:
        return [doubt]
    if finding.cases_needed:
        return [doubt, _("About {n} cases would settle it.").format(n=wording.amount(finding.cases_needed))]
    return [doubt, stored(finding.reason or "")]


def _information(section: Section) -> Markup:
    overall = {each.metric: each.value for each in section.findings if not each.slice and each.value is not None}
    parts: list[str] = []
    if {"descriptors_found", "descriptors_surviving"} <= overall.keys():
        parts.append(
            _("Words for people that are shown to go with an outcome: {n} of {total}.").format(
                n=wording.amount(overall["descriptors_surviving"]), total=wording.amount(overall["descriptors_found"])
            )
        )
    if leaks := overall.get("phrases_giving_away"):
        parts.append(_("Phrases that give the outcome away: {n}.").format(n=wording.amount(leaks)))
    if (alpha := overall.get("krippendorff_alpha")) is not None:
        parts.append(
            _("The annotators' agreement is {value}, where 1 is full agreement and 0 is chance.").format(
                value=localised(f"{alpha:.2f}")
            )
        )
    if not parts and section.audit.conclusions:
        return stored(section.audit.conclusions[0].sentence)
    return Markup(" ").join(parts or [_("Figures for information. They have no limit and decide nothing.")])


def _is_out_of_100(finding: Finding, limit: Limit) -> bool:
    return (finding.metric, limit.rule) in _FIGURES or (finding.metric in _CHANGES and limit.rule == "at most")


def _out_of_100(share: float, limit: Limit) -> str:
    """As short as it can be without reading as zero, or as lying on the wrong side of the limit."""
    value, bound = round(100 * share, _MOST_DECIMALS), round(100 * limit.value, _MOST_DECIMALS)
    for decimals in range(0 if abs(value) >= 10 else 1, _MOST_DECIMALS + 1):
        shown = round(value, decimals)
        if (shown > bound, shown < bound, shown == 0) == (value > bound, value < bound, value == 0):
            break
    return localised(f"{shown + 0:.{decimals}f}".removesuffix(".0"))
