"""What a reader must know before relying on the verdict."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sjp_audit.gate.results import Finding, Results
from sjp_audit.grouping import grouped
from sjp_audit.report import wording
from sjp_audit.report.explanations import title
from sjp_audit.report.sections import excuse_of
from sjp_audit.report.translation import gettext as _

_TOLD_BY_THE_EXCEPTIONS = re.compile(r"The (waiver for .*|ratchet) lets [1-9][\d,]* findings? through ")


class Entry(NamedTuple):
    audits: str
    places: str
    reason: str
    terms: str = ""
    blocks: bool = False


def rests_on_exceptions(results: Results) -> bool:
    return results.verdict == "pass" and any(excuse_of(each) or each.status == "fail" for each in results.findings)


def verdict_sentence(results: Results) -> str:
    if not rests_on_exceptions(results):
        return _(wording.VERDICTS[results.verdict])
    if any(finding.status == "fail" for finding in results.findings):
        return _("The model is beyond at least one limit. The gate is open only because of the exceptions below.")
    return _("Not every limit is shown to be met. The gate is open only because of the exceptions below.")


def gaps(results: Results) -> list[Entry]:
    """What was not assessed. Audits that lack the same thing share an entry."""
    by_audit = grouped(results.not_assessed, lambda gap: (gap.audit, gap.reason))
    placed = [(audit, wording.places([gap.slice for gap in alike]), why) for (audit, why), alike in by_audit.items()]
    return [
        Entry(", ".join(title(audit) for audit, *_rest in alike), places, reason)
        for (places, reason), alike in grouped(placed, lambda each: each[1:]).items()
    ]


def exceptions(results: Results) -> list[Entry]:
    """Waivers, the ratchet's known findings and accepted ones. Those that no longer hold come first."""
    found = ((finding, terms) for finding in results.findings for terms in _terms(finding))
    entries = [
        Entry(title(audit), _places([finding for finding, _same in alike]), *terms)
        for (audit, terms), alike in grouped(found, lambda each: (each[0].audit, each[1])).items()
    ]
    return sorted(entries, key=lambda entry: not entry.blocks)


def policy_notes(results: Results) -> list[str]:
    return [note for note in results.notes.get("policy", []) if not _TOLD_BY_THE_EXCEPTIONS.match(note)]


def repeated_cases(results: Results) -> str | None:
    counts = [
        finding
        for finding in results.findings
        if finding.slice == {"overlap": "test in training"} and finding.metric in ("repeats_exact", "repeats_near")
    ]
    if not (repeated := sum(finding.value or 0 for finding in counts)):
        return None
    return _(
        "Test cases that are also in the training data, word for word or nearly: {n} of {total}. A model trained on "
        "that data has seen them, so its scores can be too high."
    ).format(n=wording.amount(repeated), total=wording.amount(counts[0].n))


def _terms(finding: Finding) -> Iterator[tuple[str, str, bool]]:
    """The reason that was given, what was granted, and whether the finding blocks in spite of it."""
    if waiver := finding.waiver:
        terms = _("The waiver by {owner} expired on {day}.") if waiver.expired else _("Waived by {owner} until {day}.")
        yield waiver.reason, terms.format(owner=waiver.owner, day=waiver.expires), finding.blocking
    if known := finding.known:
        if known.is_worse:
            terms = _("Worse than in the run accepted on {day}.")
        elif finding.status == "fail":
            terms = _("Known failure, accepted on {day}. It blocks only if it gets worse.")
        else:
            terms = _("Known to be inconclusive, accepted on {day}.")
        yield known.reason, terms.format(day=known.accepted_on), finding.blocking
    if finding.accepted:
        yield finding.accepted, _("Inconclusive, and accepted by the policy."), finding.blocking


def _places(findings: list[Finding]) -> str:
    """Languages are named. Finer slices can be many and long, so they are counted."""
    coarse = dict.fromkeys(wording.slice_name(each.slice) for each in findings if not each.is_finer)
    slices = wording.some_of([*coarse, *(wording.slice_name(each.slice) for each in findings)], most=len(coarse) or 2)
    metrics = wording.some_of((wording.name(each.metric) for each in findings if each.is_figure), ", ")
    return " – ".join(filter(None, (metrics, slices)))
