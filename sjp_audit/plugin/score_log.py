"""Passes what the model under audit scores on to the run's spool."""

from collections.abc import Iterable
from itertools import islice

from sjp_audit.data.dataset import Dataset
from sjp_audit.models.predictions.keys import key_of
from sjp_audit.report.scores import Row, ScoreSpool
from sjp_audit.scoring.instance import Instance
from sjp_audit.scoring.scorer import Scorer

_INSTANCES_AT_A_TIME = 1_000  # Each holds its text.
_MOST_REMEMBERED = 2**20  # The spool drops the repeats that get through.
# These name their edits from fixed lists. Others may name them after a word of the case.
_FIXED_EDIT_NAMES = ("lower_court", "occlusion", "robustness", "swaps")


class ScoreLog:
    def __init__(self, spool: ScoreSpool, *, hide_text: bool) -> None:
        self._spool, self._hide_text = spool, hide_text
        self.audit = ""  # The one that is running.
        self._characters_read: dict[str, int] = {}
        self._passed_on: set[int] = set()

    def follow(self, model: Scorer, dataset: Dataset) -> None:
        """Training and validation cases are left out, since their ids may be those of test cases too."""
        tables = filter(None, [dataset.test, dataset.published_insertions, dataset.published_occlusions])
        tested = {(case.key, case.text) for cases in tables for case in cases}

        def record(instances: Iterable[Instance]) -> None:
            kept = (each for each in instances if self._is_new(each) and (each.case.key, each.case.text) in tested)
            while batch := list(islice(kept, _INSTANCES_AT_A_TIME)):
                self._add(model, batch)

        model.on_scored = record

    def _is_new(self, instance: Instance) -> bool:
        """Each round and each language's test score the same texts again."""
        case = instance.case
        mark = hash((self.audit, case.language, case.id, case.label, case.text, instance.edit, instance.text))
        if mark in self._passed_on:
            return False
        if len(self._passed_on) == _MOST_REMEMBERED:
            self._passed_on.clear()
        self._passed_on.add(mark)
        return True

    def _add(self, model: Scorer, instances: list[Instance]) -> None:
        keyed = [(key_of(each.text), each) for each in instances]
        new = {key: each.text for key, each in keyed if each.edit is None and key not in self._characters_read}
        if new:
            self._characters_read.update(zip(new, map(int, model.model.characters_read([*new.values()])), strict=True))
        rows = [
            Row(
                self.audit,
                each.case.id,
                each.case.language,
                each.case.label,
                self._shown(each.edit),
                bool(each.seen),
                key,
                model.labels[each.predicted],
                [] if model.gives_labels_only else each.probabilities.tolist(),
                self._characters_read[key] if each.edit is None else None,
            )
            for key, each in keyed
        ]
        self._spool.add(rows, () if model.gives_labels_only else model.labels)

    def _shown(self, edit: str | None) -> str | None:
        is_safe = edit in (None, "control") or self.audit in _FIXED_EDIT_NAMES
        return "hidden" if self._hide_text and not is_safe else edit
