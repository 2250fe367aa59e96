"""Gathers the findings, writes the report and sets the exit status. Under xdist it runs on the controller."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from sjp_audit.errors import AuditError, describe
from sjp_audit.plugin.access import HANG, RECORD, RUN, RUN_ID, mark_of_audits, run_id, run_of
from sjp_audit.plugin.options import given_options, only_lists_tests, policy_file

if TYPE_CHECKING:
    from sjp_audit.gate.results import Results

_ORDERLY = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Collector:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._records: list[str] = []
        self._other_failures: list[pytest.TestReport | pytest.CollectReport] = []
        self._errors: list[str] = []
        self._dead_workers: list[str] = []
        self._results: Results | None = None
        self._closing_lines = ["No report was written."]
        self._run_id = run_id(config)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[RUN_ID] = self._run_id

    def pytest_sessionstart(self) -> None:
        if given_options(self._config):
            run_of(self._config).start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        if (mark := mark_of_audits(self._config)).exists():
            self._config.add_cleanup(partial(mark.unlink, missing_ok=True))
            run_of(self._config).start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if hang := getattr(node, "workeroutput", {}).get(HANG):
            self.add_error(hang)
        elif error and not hasattr(node, "workeroutput"):
            self._dead_workers.append(node.gateway.id)

    def add_error(self, message: str) -> None:
        if message not in self._errors:
            self._errors.append(message)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._other_failures.append(report)

    @pytest.hookimpl(tryfirst=True)  # Other plugins would log the record, which quotes cases.
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if record := vars(report).pop(RECORD, None):
            self._records.append(record)
        elif report.failed:  # Such as the report that xdist writes for a dead worker.
            self._other_failures.append(report)

    @pytest.hookimpl(tryfirst=True)  # Before JUnit's file is written.
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._is_audit_run(session) or only_lists_tests(self._config):
            return
        from sjp_audit.gate.assembly import Record, assemble
        from sjp_audit.gate.verdict import lets_through

        run = run_of(self._config)
        run.watchdog.shield()
        records = [Record.model_validate_json(record) for record in self._records]
        errors = self._errors_outside_audits(session)
        try:
            results = assemble(records, errors, run.policy)
            self._results = run.outputs.shown(run.export.finish(results) if run.export else results)
            self._closing_lines = run.outputs.finish(self._results)
        except Exception as error:  # No fault in writing one file may cost the findings.
            cause = str(error) if isinstance(error, AuditError) else f"Writing the report raised {describe(error)}"
            unsaid = [] if str(run.fault).startswith(cause) else [cause]
            self._results = run.outputs.shown(assemble(records, [*errors, *unsaid], run.policy))
            with suppress(AuditError):
                self._closing_lines = run.outputs.finish(self._results, bare=True)
        if not lets_through(self._results.verdict, run.policy):
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
            if not session.testsfailed:
                self._fail_in_junit(self._results)
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if terminal and session.exitstatus == pytest.ExitCode.INTERNAL_ERROR:  # pytest then asks for no summary.
            self.pytest_terminal_summary(terminal)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results is None:
            return
        from sjp_audit.report.text import summary

        terminalreporter.section("audit")
        for line, status in summary(self._results, everything=self._config.get_verbosity() > 0):
            terminalreporter.line(
                line, green=status == "pass", yellow=status == "inconclusive", red=status in ("fail", "error")
            )
        for line in self._closing_lines:
            terminalreporter.line(line)

    def _errors_outside_audits(self, session: pytest.Session) -> list[str]:
        run, status = run_of(self._config), int(session.exitstatus)
        errors = [f"{report.nodeid} failed: {_last_line(report.longreprtext)}" for report in self._other_failures]
        # When two workers die together, xdist hands the tests of one to the other, and breaks before it names either.
        unnamed = [name for name in self._dead_workers if not any(repr(name) in error for error in errors)]
        errors += [*self._errors, *(f"The xdist worker {name} crashed." for name in unnamed)]
        if run.fault and not self._records:
            errors.append(str(run.fault))
        is_explained = status == pytest.ExitCode.INTERRUPTED and (session.testsfailed or self._errors)  # As by -x.
        if run.watchdog.signal:
            errors.append(f"The run was interrupted by {run.watchdog.signal.name}.")
        elif status not in _ORDERLY and not is_explained:
            errors.append(f"pytest was interrupted or could not run (exit status {status}).")
        return errors

    def _is_audit_run(self, session: pytest.Session) -> bool:
        """Not so a run of a repository's other tests, with its audits deselected."""
        if self._records or given_options(self._config):
            return True
        if run := self._config.stash.get(RUN, None):
            return run.has_started or not session.testscollected
        # An audit file that cannot be imported shows no fixtures to know it by.
        broken = (Path(report.fspath) for report in self._other_failures)
        return any(file.parent.name == "audits" for file in broken) and policy_file(self._config) is not None

    def _fail_in_junit(self, results: Results) -> None:
        """The gate is shut although no test failed, which a CI server would show as all green."""
        reasons = "\n".join(finding.reason or finding.audit for finding in results.findings if finding.blocking)
        message = f"The verdict is {results.verdict}.\n{reasons}"
        report = pytest.TestReport("audit::verdict", ("audit", None, "verdict"), {}, "failed", message, "call")
        for plugin in self._config.pluginmanager.get_plugins():
            if type(plugin).__name__ == "LogXML":
                plugin.pytest_runtest_logreport(report)


def _last_line(text: str) -> str:
    """The line of a pytest failure that names the exception."""
    lines = text.strip().splitlines() or [""]
    return next((line[1:].strip() for line in reversed(lines) if line.startswith("E ")), lines[-1])
