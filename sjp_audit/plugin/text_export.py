"""A run with `--audit-export-texts`. The audits run on stand-in scores, so all that they find is thrown away."""

from pathlib import Path

from sjp_audit.data.columns import listed
from sjp_audit.data.task import Task
from sjp_audit.errors import PolicyError
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import RUN, Finding, Results
from sjp_audit.gate.verdict import verdict_of
from sjp_audit.loading import is_scores_file
from sjp_audit.models.predictions import PredictionsFile, StandIn, TextsFile
from sjp_audit.models.predictions.scores import scores_files


class TextExport:
    def __init__(self, policy: Policy, path: Path, *, is_worker: bool) -> None:
        if is_worker:
            raise PolicyError("Texts are exported by one process, so that each is written once. Add -n0.")
        if policy.model and not any(map(is_scores_file, (policy.model, policy.baseline))):
            raise PolicyError(
                f"--audit-export-texts is for a model that is scored elsewhere, but the model is {policy.model}. "
                "Pass --audit-model=scores.csv, which need not exist yet."
            )
        self._policy = policy
        self.texts = TextsFile(path.absolute())
        self.stopped_early: list[str] = []

    def stand_in_for(self, source: str | None, task: Task) -> StandIn | str:
        """A model that can be run here, beside one that cannot, stays as it is."""
        if source and not is_scores_file(source):
            return source
        known = None
        if source and scores_files(path := Path(source).expanduser()):
            known = PredictionsFile(path, self._policy.model_options, task, self._policy.model_labels)
        return StandIn(known, task, self.texts)

    def finish(self, results: Results) -> Results:
        """Put the file in place, unless an error may have left it incomplete, and say so in place of a verdict."""
        findings = [finding for finding in results.findings if finding.status == "error"]
        if not findings:
            self.texts.finish()
            findings = [Finding(audit=RUN, metric="export", status="inconclusive", blocking=True, reason=self._news())]
        outcome = "No texts were exported." if results.verdict == "error" else "This run only collected texts."
        return Results(
            verdict=verdict_of(findings),
            complete=False,
            left_out=[f"{outcome} No audit was judged.", *results.left_out],
            provenance=results.provenance,
            notes=results.notes,
            findings=findings,
        )

    def _news(self) -> str:
        if not self.texts.count:
            return "No text is missing, so no file was written. Run without --audit-export-texts for the verdict."
        news = (
            f"{self.texts.count:,} texts were written to {self.texts.path}. Have them scored, give the scores as "
            "--audit-model, and export again: some texts depend on earlier scores. The built-in audits need at most "
            "three rounds."
        )
        if self.stopped_early:
            news += f" These tests raised an exception, and may ask for more texts later: {listed(self.stopped_early)}."
        return news
