"""The files that a run leaves."""

import os
from functools import cached_property, partial
from pathlib import Path
from tempfile import gettempdir

from sjp_audit.errors import AuditError
from sjp_audit.gate.assembly import assemble
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import Results
from sjp_audit.plugin import provenance
from sjp_audit.report import files
from sjp_audit.report.hiding import without_text
from sjp_audit.report.markdown import summary
from sjp_audit.report.page import checked_page, specimen
from sjp_audit.report.scores import ScoreSpool


class Outputs:
    def __init__(self, policy: Policy, folder: Path, run_id: str) -> None:
        self._policy, self.folder, self._run_id = policy, folder, run_id
        self.spool = ScoreSpool(Path(gettempdir(), f"sjp-audit-{run_id}.sqlite"))

    def start(self, unfinished: Results) -> None:
        """So that a killed run cannot leave an earlier pass behind, and a finished one has somewhere to go."""
        self._describe(unfinished)
        page, _ = self._page(unfinished)
        to_come = [files.SUMMARY, files.PARQUET, *[files.CSV] * self._policy.scores_csv]
        files.begin(_as_contents(unfinished, page), self.folder, self._run_id, to_come)
        if self._policy.templates or self._policy.logo:
            _, fault = self._page(specimen(unfinished.provenance["run"]))
            if fault:
                raise fault

    def shown(self, results: Results) -> Results:
        self._describe(results)
        return without_text(results) if self._policy.hide_text else results

    def finish(self, results: Results, *, bare: bool = False) -> list[str]:
        """Write the files, or if `bare` only the results and the page. Returns the terminal's last lines."""
        page, fault = self._page(results)
        contents = _as_contents(results, page)
        markdown = (
            summary(results) if page else f"Model audit: {results.verdict.upper()}\n"
        )  # They share their wording.
        if not bare:
            contents[files.SUMMARY] = f"{files.SUMMARY_MARK}\n{markdown}"
            if self.spool:
                contents[files.PARQUET] = partial(self.spool.write_parquet, run_id=self._run_id)
                if self._policy.scores_csv:
                    contents[files.CSV] = self.spool.write_csv
        folder = files.publish(contents, self.folder, self._run_id)

        lines = _add_to_step_summary(markdown)
        if fault:
            lines.append(f"The page is {'the built-in one' if page else 'missing'}. {fault}")
        if folder != self.folder:
            lines.append(f"A run that started later has taken {self.folder}, so this report is kept apart.")
        return [*lines, f"Report: {folder / (files.PAGE if page else files.RESULTS)}"]

    def _describe(self, results: Results) -> None:
        results.provenance["run"] |= self._at_the_start

    @cached_property
    def _at_the_start(self) -> dict[str, str]:
        return {"id": self._run_id} | provenance.of_repository(Path()) | provenance.of_settings(self._policy)

    def _page(self, results: Results) -> tuple[str | None, AuditError | None]:
        """No fault in drawing the page may cost the results."""
        policy, fault = self._policy, None
        for templates, logo in dict.fromkeys([(policy.templates, policy.logo), (None, None)]):
            try:
                return checked_page(results, language=policy.report_language, templates=templates, logo=logo), fault
            except AuditError as error:
                fault = fault or error
        return None, fault


def supersede(folder: Path, error: str, run_id: str) -> None:
    """For a run that never started. It may have been meant for another folder, so the last one's scores are kept."""
    if files.has_report(folder):
        kept = files.set_aside(folder)
        error += f" (The last report is now in {kept}.)" if kept else ""
        Outputs(Policy(), folder, run_id).start(assemble([], [error], Policy()))


def _as_contents(results: Results, page: str | None) -> dict[str, files.Content]:
    return {files.RESULTS: results.model_dump_json(indent=1), **({files.PAGE: page} if page else {})}


def _add_to_step_summary(markdown: str) -> list[str]:
    """Returns what went wrong, which is no reason to shut the gate."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(f"\n{markdown}")
        except OSError as error:
            return [f"The summary cannot be added to GITHUB_STEP_SUMMARY ({path}): {error.strerror}."]
    return []
