"""The terminal summary and a failed test's message."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from sjp_audit.gate.results import Audit, Finding, Results, Slice, Status, WorstCase
from sjp_audit.grouping import grouped
from sjp_audit.report.first_screen import rests_on_exceptions, verdict_sentence
from sjp_audit.report.own_words import GAP
from sjp_audit.report.sections import worst_first
from sjp_audit.report.wording import is_count, is_fictional, name, slice_part
from sjp_audit.terminal import printable

_LARGEST_FAMILY_SHOWN = 4
_CASES_SHOWN = 3
_FIGURES = ("metric", "value", "interval", "limit", "cases", "status")


def summary(results: Results, *, everything: bool) -> Iterator[tuple[str, Status]]:
    """Each line with the status that colours it."""
    measured = [finding for finding in results.findings if finding.is_figure]
    shown = measured if everything else _headline([each for each in measured if _is_news(each)])
    yield from _table([finding for finding in shown if not finding.is_finer], ("audit", "slice", *_FIGURES))
    # A court's name is long, so it goes last.
    yield from _table([finding for finding in shown if finding.is_finer], ("audit", *_FIGURES, "slice"))
    if hidden := len(measured) - len(shown):
        blocking = sum(each.blocking for each in measured) - sum(each.blocking for each in shown)
        yield (
            f"{hidden:,} more findings, of which {blocking or 'none'} block, are in the report or here with -v.",
            "info",
        )

    for audit in results.audits:
        for each in audit.conclusions:
            if everything or not each.slice:
                yield printable(f"{audit.name} [{_slice_name(each.slice)}]: {each.sentence}"), "info"
        for found in audit.counterexamples[: None if everything else 1]:
            yield printable(f"{audit.name}: {found.case}: {found.summary} Replay: {found.command}"), "info"

    messages = (finding for finding in results.findings if not finding.is_figure)
    for (status, reason), findings in grouped(messages, lambda each: (each.status, each.reason)).items():
        heading = "Not assessed" if status == "skipped" else status.capitalize()
        yield printable(f"{heading}: {', '.join(map(place, findings))}: {reason}"), status
    for note in (*(note for notes in results.notes.values() for note in notes), *results.left_out):
        yield printable(note), "info"
    if results.hides_text:
        yield f"`hide_text` is on: {GAP} stands for whatever could quote a case.", "info"
    if is_fictional(results):
        yield "The demo's cases are fictional.", "info"
    if cache := results.provenance.get("cache"):
        yield printable("; ".join(f"{name(key)}: {value}" for key, value in cache.items()) + "."), "info"
    if policy := results.provenance.get("policy"):
        yield printable(f"Policy: {policy['file']}"), "info"
    scope = "" if results.complete else " (incomplete run)"
    yield f"Verdict: {results.verdict.upper()}{scope}. {verdict_sentence(results)}", results.verdict


def verdict_with_caveats(results: Results) -> str:
    return (
        results.verdict + " (with exceptions)" * rests_on_exceptions(results) + " (incomplete)" * (not results.complete)
    )


def failure_message(findings: Sequence[Finding], audit: Audit, rerun: str) -> str:
    blocking = [finding for finding in findings if finding.blocking]
    lines, shown = [], _headline(blocking)
    for finding in shown:
        if finding.limit:
            lines.append(f"{label(finding)}: {figures(finding)}")
        if finding.reason:
            lines.append(f"  {finding.reason}" if finding.limit else finding.reason)
    if len(blocking) > len(shown):
        lines.append(f"{len(blocking) - len(shown)} more blocking findings are in the report.")
    if audit.worst_cases and any(finding.limit for finding in blocking):
        lines += ["", "Worst cases:", *(line for case in audit.worst_cases[:_CASES_SHOWN] for line in _excerpt(case))]
    lines += ["", f"Rerun: {rerun}"]
    return printable("\n".join(lines))


def properties(findings: Sequence[Finding]) -> list[tuple[str, str]]:
    """For JUnit."""
    return [(label(each), figures(each)) for each in findings if each.limit and not each.is_finer]


def label(finding: Finding) -> str:
    return f"{place(finding)} {finding.metric}"


def figures(finding: Finding) -> str:
    return f"{finding.status}, " + "{value} {interval} on {cases} cases, limit {limit}".format_map(cells(finding))


def _table(findings: Sequence[Finding], columns: Sequence[str]) -> Iterator[tuple[str, Status]]:
    if not findings:
        return
    rows = [{column: column for column in columns}, *map(cells, findings)]
    widths = {column: max(len(row[column]) for row in rows) for column in columns}
    for row, finding in zip(rows, [None, *findings], strict=True):
        line = "  ".join(row[column].ljust(widths[column]) for column in columns)
        yield printable(line.rstrip()), finding.status if finding else "info"
    yield "", "info"


def _is_news(finding: Finding) -> bool:
    """A narrower slice is worth a line only if it blocks, or would but for the policy."""
    return not finding.slice or finding.blocking or bool(finding.accepted or finding.excuse)


def _headline(findings: Sequence[Finding]) -> list[Finding]:
    """Gated findings and coverage. Of a large family, such as the single courts, only the worst that block."""
    families = grouped((finding for finding in findings if finding.limit), lambda each: (each.test, *each.slice))
    left_out = set()
    for family in families.values():
        if family[0].is_finer and len(family) > _LARGEST_FAMILY_SHOWN:
            ranked = enumerate(sorted(family, key=worst_first))
            left_out |= {id(each) for rank, each in ranked if rank >= _LARGEST_FAMILY_SHOWN or not each.blocking}
    return [
        each for each in findings if id(each) not in left_out and (each.status != "info" or each.metric == "coverage")
    ]


def cells(finding: Finding) -> dict[str, str]:
    status: str = finding.status
    if finding.accepted:
        status += " (accepted)"
    elif finding.waiver:
        status += f" ({'waiver expired on' if finding.waiver.expired else 'waived until'} {finding.waiver.expires})"
    elif finding.known:
        status += " (worse than accepted)" if finding.known.is_worse else " (known)"
    elif finding.status == "inconclusive" and not finding.blocking:
        status += " (not blocking)"
    elif finding.cases_needed:
        status += f" (needs about {finding.cases_needed:,} cases)"
    limit, decimals = finding.limit, 0 if is_count(finding.metric) else 4
    return {
        "audit": finding.audit,
        "slice": _slice_name(finding.slice),
        "metric": finding.metric,
        "value": "undefined" if finding.value is None else f"{finding.value:.{decimals}f}",
        "interval": "" if finding.low is None else f"[{finding.low:.4f}, {finding.high:.4f}]",
        "limit": f"{'<=' if limit.rule == 'at most' else '>'} {limit.value:.4g}" if limit else "",
        "cases": str(finding.n),
        "status": status,
    }


def _slice_name(slice: Slice) -> str:
    return ", ".join(starmap(slice_part, slice.items())) or "all"


def place(finding: Finding) -> str:
    return f"{finding.audit} [{_slice_name(finding.slice)}]"


def _excerpt(case: WorstCase) -> list[str]:
    change = f"[-{case.removed}-]{{+{case.inserted}+}}" if case.removed or case.inserted else ""
    quoted = " ".join(f"{case.before}{change}{case.after}".split())
    return [f"  {case.case}: {case.summary}", *[f"    {quoted}"] * bool(quoted)]
