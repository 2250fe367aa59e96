"""From an estimate and a limit to a status."""

from bisect import bisect_left
from typing import NamedTuple

from sjp_audit.gate.results import Limit, Status
from sjp_audit.measures.metric import Metric
from sjp_audit.statistics.estimate import Estimate

_MOST_CASES = 1_000_000
_MOST_REPEATS = 0.2


class Judgement(NamedTuple):
    status: Status
    reason: str | None = None
    cases_needed: int | None = None


def judge(
    metric: Metric, limit: Limit, confidence: float, distinct_share: float = 1, *, is_early: bool = False
) -> Judgement:
    """Pass only if the whole interval is within the limit and nothing casts doubt on it."""
    estimate, interval = metric.estimate, metric.estimate.interval(confidence)
    if interval is None:
        return Judgement("inconclusive", metric.doubt or "The cases give no estimate with an interval.")
    status = limit.judge(*interval)
    if status == "fail":
        return Judgement(status, _sentences(metric.diagnosis, metric.doubt))
    if metric.doubt:
        return Judgement("inconclusive", metric.doubt)
    if status == "inconclusive":
        beyond = estimate.value is not None and limit.judge(estimate.value, estimate.value) == "fail"
        diagnosis = metric.diagnosis if beyond else None
        if is_early:  # The cases that it needs may be there, and were just not drawn.
            return Judgement(status, diagnosis)
        needed = cases_to_settle(estimate, limit, confidence)
        advice = f"About {needed:,} cases would settle it." if needed else "It is too close to the limit to settle."
        return Judgement(status, _sentences(advice, diagnosis), needed)
    distinct = max(1, round(estimate.n * distinct_share))
    if distinct_share < 1 - _MOST_REPEATS and _projected(estimate, limit, confidence, distinct) != "pass":
        return Judgement(
            "inconclusive", f"The cases repeat about {distinct:,} distinct texts, which alone would not pass."
        )
    return Judgement("pass")


def is_doubted(metric: Metric, distinct_share: float) -> bool:
    return bool(metric.doubt) or distinct_share < 1 - _MOST_REPEATS


def cases_to_settle(estimate: Estimate, limit: Limit, confidence: float) -> int | None:
    """How many cases in all would clear or cross the limit, if they looked like those seen so far."""
    sizes = range(estimate.n + 1, _MOST_CASES)
    first = bisect_left(sizes, True, key=lambda cases: _projected(estimate, limit, confidence, cases) != "inconclusive")
    return sizes[first] if first < len(sizes) else None


def _projected(estimate: Estimate, limit: Limit, confidence: float, cases: int) -> Status:
    return limit.judge(*estimate.bounds((1 - confidence) / 2, cases)) if estimate.bounds else "inconclusive"


def _sentences(*parts: str | None) -> str | None:
    return " ".join(filter(None, parts)) or None
