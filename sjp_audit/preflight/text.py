"""A preflight for the terminal. It holds no case text, and nothing that the stand-in answered."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.data.tables import snake_case
from sjp_audit.measures.groups.groupings import LANGUAGE, TEXT_LENGTH, USUAL_COLUMNS, groupings_by, plain
from sjp_audit.preflight.check import CASES_TOKENIZED, Preflight
from sjp_audit.preflight.needs import RIGHT, cases_needed, limit_of
from sjp_audit.preflight.rehearsal import Gated, Plan
from sjp_audit.statistics.gaps import FEWEST_CASES
from sjp_audit.statistics.looks import FIRST_LOOK, planned_looks
from sjp_audit.terminal import printable

_LONG = 2000  # Characters: about 512 tokens of a multilingual encoder.
_MOST_GROUPS = 12
_NO_LANGUAGE = "(no language)"


def describe(found: Preflight) -> str:
    sections = {"Data": _data(found), "Model": _model(found), "Audits": _audits(found), "Limits": _limits(found)}
    return printable("\n\n".join("\n".join([title, *lines]) for title, lines in sections.items()))


def _data(found: Preflight) -> Iterator[str]:
    inputs = found.inputs
    dataset, test = inputs.dataset, inputs.dataset.test
    counts = Counter((case.language or _NO_LANGUAGE, case.label) for case in test)
    labels, languages = dataset.task.labels, sorted({language for language, _ in counts})
    rows = {language: [counts[language, label] for label in labels] for language in languages}
    if len(rows) > 1:
        rows["all"] = np.sum(list(rows.values()), axis=0).tolist()
    cells = ([name, *(f"{count:,}" for count in (sum(own), *own))] for name, own in rows.items())
    yield from _table(["test cases", "total", *labels], cells)
    lengths = np.array([len(case.text) for case in test])
    yield _wrapped(
        f"{len(dataset.validation or ()):,} validation cases. Test texts have a median of {np.median(lengths):,.0f} "
        f"characters and at most {lengths.max():,}; {np.mean(lengths > _LONG):.0%} have more than {_LONG:,}."
    )
    yield from map(_wrapped, _groups(test, inputs.policy.groups))
    yield from (_wrapped(note) for notes in inputs.notes.values() for note in notes)


def _groups(test: Cases, named: Sequence[str]) -> Iterator[str]:
    for column in dict.fromkeys((*USUAL_COLUMNS, *map(snake_case, named))):
        for grouping in groupings_by(column, test) if column not in (LANGUAGE, TEXT_LENGTH) else ():
            if grouping.is_missing.all():
                continue
            sizes = Counter(grouping.groups[group][0] for group in grouping.group_of)
            shown = [f"{value} {size:,}" for value, size in sizes.most_common(_MOST_GROUPS)]
            more = f", and {len(sizes) - _MOST_GROUPS:,} more" if len(sizes) > _MOST_GROUPS else ""
            thin = sum(size < FEWEST_CASES for size in sizes.values())
            warning = f" Too small to show a gap (under {FEWEST_CASES} cases): {thin:,} of {len(sizes):,}."
            yield f"By {plain(grouping.name)}: {', '.join(shown)}{more}.{warning if thin else ''}"


def _model(found: Preflight) -> Iterator[str]:
    if not found.probes:
        yield _wrapped("None was given. The plan is for a function that reads whole texts and gives probabilities.")
    for role, probe in found.probes.items():
        scorer = probe.scorer
        gives = "labels only" if scorer.gives_labels_only else "probabilities"
        yield _wrapped(f"The {role} was called on {probe.texts} texts, and gives {gives}.")
        if (classes := scorer.model.classes) is not None:
            pairs = ", ".join(f"{classes[scorer.model_column(label)]} as {label}" for label in scorer.labels)
            yield _wrapped(f"Its labels are read thus: {pairs}.")
        else:
            yield _wrapped(f"Its answers fit the labels. Unnamed columns are read as {', '.join(scorer.labels)}.")
        yield from map(_wrapped, found.model_notes[role])
    if found.probes and len(found.inputs.test) > CASES_TOKENIZED:
        yield _wrapped(f"What is said of long texts rests on a sample of {CASES_TOKENIZED} cases.")


def _audits(found: Preflight) -> Iterator[str]:
    policy, task, plans = found.inputs.policy, found.inputs.dataset.task, found.plans
    is_timed = "model" in found.probes and found.probes["model"].seconds_per_character is not None

    def costs(among: Sequence[Plan]) -> list[str]:
        model = _duration(sum(plan.model_seconds for plan in among)) if is_timed else "?"
        own = _duration(sum(plan.own_seconds for plan in among))
        return [f"{_rounded(sum(plan.texts for plan in among)):,}", model, own]

    rows = [[plan.audit, _status(plan), "yes" * policy.requires(plan.audit, task), *costs([plan])] for plan in plans]
    header = [f"depth {policy.depth}", "runs", "required", "model calls", "model time", "own work"]
    yield from _table(header, [*rows, ["all", "", "", *costs(plans)]])
    yield _wrapped("Estimated from samples. A model call is one text, and a text that audits share counts once.")
    yield _wrapped("Own work leaves out the studies of the training table, the search for flips and the report.")
    if "baseline" in found.probes:
        yield _wrapped("The baseline is called too: on the test cases, and on most texts of the four edit audits.")
    for plan in plans:
        if plan.error:
            yield _wrapped(f"{plan.audit} would end in an error. {plan.error}")
        for reason in dict.fromkeys(plan.obstacles.values()):
            where = [each or _NO_LANGUAGE for each, own in plan.obstacles.items() if own == reason]
            place = f" ({', '.join(where)})" if plan.runs or len(where) < len(plan.obstacles) else ""
            upshot = " It is required, so it counts as inconclusive." * policy.requires(plan.audit, task)
            yield _wrapped(f"{plan.audit}{place}: {reason}{upshot}")
    if policy.stops_early and len(planned_looks(len(found.inputs.test))) > 1:
        yield _wrapped(
            f"These are the most that it takes. An audit of edits stops after {FIRST_LOOK} cases a language, or "
            "after a later round, once its findings are settled."
        )
    if policy.depth == "quick":
        yield _wrapped("A run at depth quick can fail, but cannot pass.")


def _status(plan: Plan) -> str:
    return "error" if plan.error else "no" if not plan.runs else "in part" if plan.obstacles else "yes"


def _limits(found: Preflight) -> Iterator[str]:
    alike: dict[tuple[str, ...], list[str]] = {}
    for audit, metric, *rest in (row for plan in found.plans for row in _limit_rows(plan, found)):
        alike.setdefault((audit, *rest), []).append(metric)
    rows = [[audit, ", ".join(metrics), *rest] for (audit, *rest), metrics in alike.items()]
    yield from _table(["audit", "metric", "cases", "limit", "needed", "at hand", ""], rows, left=4)
    yield _wrapped(
        f"Needed: by a calibrated model that is right in {RIGHT:.0%} of cases and that no edit moves. One nearer the "
        "limit needs more. ~ marks an estimate."
    )
    for plan in found.plans:
        for each in plan.gated:
            if each.doubt:
                place = f"{plan.audit} ({each.language or _NO_LANGUAGE})"
                outlook = "cannot pass" if each.is_exact else "may not pass, going by a sample"
                yield _wrapped(f"{place} {outlook}. {each.doubt}")


def _limit_rows(plan: Plan, found: Preflight) -> Iterator[list[str]]:
    by_metric: dict[str, list[Gated]] = {}
    for each in plan.gated:
        by_metric.setdefault(each.metric.name, []).append(each)
    for name, parts in by_metric.items():
        slices = {each.language: [each] for each in parts if each.language}
        for language, own in (slices | ({None: parts} if len(parts) > 1 or not slices else {})).items():
            limit = limit_of(own[0].metric, plan.audit, language, found.inputs.policy)
            cases = found.inputs.test.in_language(language)
            needed = cases_needed(name, limit, cases)
            is_undefined = name == "macro_f1" and len({case.label for case in cases}) < 2
            hopeless = "all have one label" if is_undefined else "too strict for the model below"
            at_hand = sum(each.at_hand for each in own)
            yield [
                plan.audit,
                name,
                language or "all",
                f"{limit.rule} {limit.value:.3g}",
                f"{needed:,}" if needed else "-",
                f"{'' if all(each.is_exact for each in own) else '~'}{at_hand:,}",
                hopeless if needed is None else "too few" * (at_hand < needed),
            ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The first `left` columns, and one without a heading, are set to the left."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell.ljust(width) if at < left or not header[at] else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        yield f"  {'  '.join(cells)}".rstrip()


def _wrapped(sentences: str) -> str:
    return textwrap.fill(
        sentences, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False, break_long_words=False
    )


def _rounded(count: float) -> int:
    return int(float(f"{count:.3g}")) if count >= 1000 else round(count)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 1 else "<1 s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
