"""Early stopping: which findings call for another round of cases."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sjp_audit.gate.accepted_run import AcceptedFinding, AcceptedRun
from sjp_audit.gate.results import Finding
from sjp_audit.measures.metric import Metric
from sjp_audit.statistics.looks import ONLY_LOOK, Look

_RULED_OUT = 0.98  # A slice at twice its limit is given up at one look in a hundred.


class _Check(NamedTuple):
    metric: Metric
    finding: Finding
    accepted: AcceptedFinding | None
    only_failure_blocks: bool

    @property
    def is_decided(self) -> bool:
        if self.metric.is_whole:
            return True
        if self.finding.known:
            return not self.is_disputed
        return self.finding.status == "fail" or (self.finding.status == "pass" and not self.metric.is_nearly_doubted)

    @property
    def has_failed(self) -> bool:
        """A known finding counts whatever its status, so that a run stops where the accepted one did."""
        return bool(self.finding.known) or (self.finding.status == "fail" and not self.finding.waiver)

    @property
    def is_disputed(self) -> bool:
        """The ratchet objects, perhaps only to the few cases, or more cases might make it object."""
        known = self.finding.known
        return bool(known and not self.metric.is_whole and (known.is_worse or self._looks_new))

    @property
    def may_fail_anew(self) -> bool:
        return self.finding.status == "inconclusive" and not self.metric.is_whole and self._looks_new

    @property
    def cannot_be_gross(self) -> bool:
        """What blocks only on failure need not pass. It is enough that it is not twice its limit."""
        limit, interval = self.finding.limit, self.metric.estimate.interval(_RULED_OUT)
        assert limit
        return bool(limit.rule == "at most" and interval and not self.finding.known and interval.high < 2 * limit.value)

    @property
    def _looks_new(self) -> bool:
        """The value is beyond its limit, and worse than the accepted run's interval allows."""
        limit, value, accepted = self.finding.limit, self.finding.value, self.accepted
        assert limit
        if value is None or limit.judge(value, value) != "fail":
            return False
        return not accepted or (value > accepted.high if limit.rule == "at most" else value < accepted.low)


@dataclass
class Round:
    """What the checks of the present round have found. A gate shares it with those for its finer slices."""

    look: Look = ONLY_LOOK
    last: Look = ONLY_LOOK
    _checked: list[_Check] = field(default_factory=list)

    def begin(self, look: Look, last: Look) -> None:
        self.look, self.last, self._checked = look, last, []

    def confidence(self, metric: Metric) -> float:
        """A figure that has all its cases is the same in every later round, so this is its last look."""
        return (self.last if metric.is_whole else self.look).confidence

    def is_early(self, metric: Metric) -> bool:
        return metric.is_cut_short or bool(self.look.most and not metric.is_whole)

    def add(self, metric: Metric, finding: Finding, run: AcceptedRun | None, *, only_failure_blocks: bool) -> None:
        if self.look.most:
            self._checked.append(_Check(metric, finding, run.find(finding) if run else None, only_failure_blocks))

    @property
    def is_whole(self) -> bool:
        return all(each.metric.is_whole for each in self._checked)

    @property
    def is_settled(self) -> bool:
        main = [each for each in self._checked if not each.only_failure_blocks]
        lenient = [each for each in self._checked if each.only_failure_blocks]
        if not self._checked or not all(each.is_decided for each in main):
            return False
        # Beside a failure of the whole, its slices only tell more of the same, unless the ratchet lets it through.
        if failed := [each.finding for each in main if each.has_failed]:
            is_open = not any(finding.blocking for finding in failed)
            return not any(each.is_disputed or (is_open and each.may_fail_anew) for each in lenient)
        return all(each.is_decided or each.cannot_be_gross for each in lenient)
