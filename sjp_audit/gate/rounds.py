"""Early stopping: which findings call for another round of cases."""

from dataclasses import dataclass, field

from sjp_audit.gate.results import Finding
from sjp_audit.measures.metric import Metric
from sjp_audit.statistics.looks import ONLY_LOOK, Look

_RULED_OUT = 0.98  # A slice at twice its limit is given up at one look in a hundred.


@dataclass
class Round:
    """What the checks of the present round have found. A gate shares it with those for its finer slices."""

    look: Look = ONLY_LOOK
    last: Look = ONLY_LOOK
    _checked: list[tuple[Metric, Finding, bool]] = field(default_factory=list)

    def begin(self, look: Look, last: Look) -> None:
        self.look, self.last, self._checked = look, last, []

    def confidence(self, metric: Metric) -> float:
        """A figure that has all its cases is the same in every later round, so this is its last look."""
        return (self.last if metric.is_whole else self.look).confidence

    def add(self, metric: Metric, finding: Finding, *, only_failure_blocks: bool) -> None:
        if self.look.most:
            self._checked.append((metric, finding, only_failure_blocks))

    @property
    def is_settled(self) -> bool:
        main = [(metric, finding) for metric, finding, is_lenient in self._checked if not is_lenient]
        lenient = [(metric, finding) for metric, finding, is_lenient in self._checked if is_lenient]
        if not self._checked or not all(_is_decided(*each) for each in main):
            return False
        # Beside a failure of the whole, its slices would only tell more of the same.
        if any(_has_failed(finding) for _, finding in main):
            return not any(_is_disputed(*each) for each in lenient)
        return all(_is_decided(*each) or _cannot_be_gross(*each) for each in lenient)


def _is_decided(metric: Metric, finding: Finding) -> bool:
    if metric.is_whole:
        return True
    if finding.known:
        return not finding.known.is_worse
    return finding.status == "fail" or (finding.status == "pass" and not metric.is_nearly_doubted)


def _has_failed(finding: Finding) -> bool:
    """A known finding counts whatever its status, so that a run stops where the accepted one did."""
    return bool(finding.known) or (finding.status == "fail" and not finding.waiver)


def _is_disputed(metric: Metric, finding: Finding) -> bool:
    """The ratchet objects, perhaps only to the few cases."""
    return not metric.is_whole and bool(finding.known and finding.known.is_worse)


def _cannot_be_gross(metric: Metric, finding: Finding) -> bool:
    """What blocks only on failure need not pass. It is enough that it is not twice its limit."""
    assert finding.limit
    interval = metric.estimate.interval(_RULED_OUT)
    is_ceiling = finding.limit.rule == "at most"
    return bool(is_ceiling and interval and not finding.known and interval.high < 2 * finding.limit.value)
