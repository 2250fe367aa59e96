"""A short summary for pull requests."""

import re
from collections.abc import Iterator, Sequence

from sjp_audit.gate.results import Finding, Results
from sjp_audit.grouping import grouped
from sjp_audit.report.explanations import title
from sjp_audit.report.first_screen import Entry, exceptions, gaps, repeated_cases, verdict_sentence
from sjp_audit.report.headlines import headline
from sjp_audit.report.one_language import without_repeats
from sjp_audit.report.sections import sections
from sjp_audit.report.text import cells, place
from sjp_audit.report.wording import is_fictional

_MOST_LINES = 20
_MOST_ROWS = 8
_LONGEST_LINE = 400
_COLUMNS = ("audit", "slice", "metric", "value", "interval", "limit", "cases", "status")
_URGENCY = {"error": 0, "fail": 1}
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes links, mentions and emoji even of escaped text, but not across a word joiner.
_LIVE = re.compile(r"[@#](?=\w)|:(?=//|[\w+-]+:)|(?<=www)\.|(?<=GH)-", re.IGNORECASE)


def summary(results: Results) -> str:
    scope = "" if results.complete else " (incomplete run)"
    lines = [f"## Model audit: {results.verdict.upper()}{scope}", "", verdict_sentence(results), ""]
    lines += [*_items(_subject(results)), ""]
    for heading, body in _parts(results):
        if body:
            lines += [f"### {heading}", "", *body, ""]
    run = results.provenance.get("run", {})
    made = [f"{key} {run[key][: 12 if key == 'commit' else None]}" for key in ("id", "commit") if key in run]
    ending = "Passing does not make a model fit to decide cases. The details are in index.html"
    return "\n".join([*lines, escaped(ending + (f" (run {', '.join(made)})." if made else ".")), ""])


def _subject(results: Results) -> list[str]:
    named = [
        f"{role.capitalize()}: {results.provenance[role]['source']}"
        for role in ("model", "baseline", "data")
        if "source" in results.provenance.get(role, {})
    ]
    return [
        *named,
        *["The demo's cases are fictional."] * is_fictional(results),
        *results.left_out,
        *filter(None, [repeated_cases(results)]),
    ]


def _parts(results: Results) -> Iterator[tuple[str, list[str]]]:
    shown = without_repeats(results)
    assessed = (each for each in sections(shown) if any(f.is_figure for f in each.findings))
    said = (f"{title(each.audit.name)} ({each.status}): {headline(each).striptags()}" for each in assessed)
    yield "Audits", _items(list(said))

    blocking = [each for each in shown.findings if each.blocking]
    blocking.sort(key=lambda each: (_URGENCY.get(each.status, 2), len(each.slice)))
    by_reason = grouped((each for each in blocking if not each.limit), lambda each: each.reason)
    messages = _items([f"{', '.join(map(place, same))}: {reason}" for reason, same in by_reason.items()])
    table = _table([each for each in blocking if each.limit])
    yield "What blocks", [*messages, *[""] * bool(messages and table), *table]

    excused = (f"{_where(each)}: {each.terms} Reason: {each.reason}" for each in exceptions(results))
    yield "Waived, known or accepted", _items(list(excused))
    yield "Not assessed", _items([f"{_where(each)}: {each.reason}" for each in gaps(results)])


def _where(entry: Entry) -> str:
    return f"{entry.audits} ({entry.places})" if entry.places else entry.audits


def _table(findings: Sequence[Finding]) -> list[str]:
    if not findings:
        return []
    rows = [[escaped(cells(each)[column]) for column in _COLUMNS] for each in findings[:_MOST_ROWS]]
    table = [[column.capitalize() for column in _COLUMNS], ["---"] * len(_COLUMNS), *rows]
    return [*(f"| {' | '.join(row)} |" for row in table), *_rest(len(findings) - _MOST_ROWS)]


def _items(lines: Sequence[str]) -> list[str]:
    return [*(f"- {escaped(line)}" for line in lines[:_MOST_LINES]), *_rest(len(lines) - _MOST_LINES)]


def _rest(count: int) -> list[str]:
    return ["", f"{count:,} more are in the report."] if count > 0 else []


def escaped(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    line = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
    return _LIVE.sub("\\g<0>\u2060", _MARKUP.sub(r"\\\g<0>", line))
