"""Hooks that turn a test into an audit. Under xdist they run on the workers."""

from collections.abc import Generator
from pathlib import Path

import pytest

from sjp_audit.errors import AuditError, BudgetSpent, NotAssessable, UnusableModel
from sjp_audit.plugin.access import GATE, MESSAGE, RECORD, STOPPED, run_of
from sjp_audit.plugin.selection import INFORMING, is_audit, urgency
from sjp_audit.terminal import printable

_JUDGED = pytest.StashKey[bool]()
_SKIPPED_FILES = pytest.StashKey[dict[Path, str]]()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if {"gate", "audit_run", "audit_language"} <= set(metafunc.fixturenames):
        cases = run_of(metafunc.config).cases_for(metafunc.fixturenames)
        languages = cases.languages if cases else []
        metafunc.parametrize("audit_language", [None, *languages], ids=["all", *languages], indirect=True)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if report.skipped and isinstance(report.longrepr, tuple):
        reason = _skip_reason(report.longrepr[2].removeprefix("Skipped: "))
        collector.config.stash.setdefault(_SKIPPED_FILES, {})[collector.path] = reason
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    if not any(map(is_audit, items)):
        return (yield)
    run = run_of(config)
    items[:] = [item for item in items if not is_audit(item) or run.has_input_for(item)]
    collected = list(items)
    yield
    if run.policy.max_calls or run.policy.max_minutes:
        items.sort(key=urgency)
    run.select(collected, items, config.stash.get(_SKIPPED_FILES, {}))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    if not is_audit(item):
        return (yield)
    item.stash[GATE] = run_of(item.config).gate_for(item)
    try:
        yield
        return run_of(item.config).check_fixtures_are_ours(item)
    except NotAssessable as gap:
        item.stash[GATE].not_assessed(str(gap))
    except pytest.skip.Exception as skip:
        item.stash[GATE].not_assessed(_skip_reason(skip))
    except AuditError as error:
        # Every other audit would stumble over the same policy, data or model.
        item.session.shouldfail = "the audits cannot start"
        item.stash[GATE].error(str(error))
    except (Exception, pytest.fail.Exception):
        if not _excused_by_stand_in(item):
            raise
    _conclude(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    if not is_audit(item):
        return (yield)
    try:
        yield
        run_of(item.config).check_answers_vary(item)
    except NotAssessable as gap:
        item.stash[GATE].not_assessed(str(gap))
    except BudgetSpent as spent:
        gate = item.stash[GATE]
        (gate.not_assessed if gate.audit.name in INFORMING else gate.unsettled)(str(spent))
    except (pytest.skip.Exception, pytest.xfail.Exception) as skip:
        item.stash[GATE].not_assessed(_skip_reason(skip))
    except AuditError as error:
        if isinstance(error, UnusableModel):
            item.session.shouldfail = STOPPED
        item.stash[GATE].error(str(error))
    except (Exception, pytest.fail.Exception):
        if not _excused_by_stand_in(item):
            raise
    _conclude(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if GATE in item.stash and (call.when == "call" or (call.when == "setup" and call.excinfo)):
        if call.excinfo and _JUDGED not in item.stash:
            item.stash[GATE].error(f"{item.name} raised {call.excinfo.exconly()}")
        setattr(report, RECORD, run_of(item.config).record(item).model_dump_json())
    return report


def _excused_by_stand_in(item: pytest.Item) -> bool:
    """While texts are exported, a failed `assert` means nothing, and its message would show stand-in scores."""
    if export := run_of(item.config).export:
        export.stopped_early.append(item.name)
    return export is not None


def _skip_reason(skip: object) -> str:
    return f"The test was skipped: {str(skip).rstrip('.') or 'no reason given'}."


def _conclude(item: pytest.Item) -> None:
    try:
        _give_outcome(item)
    except (pytest.fail.Exception, pytest.skip.Exception) as outcome:
        item.stash[MESSAGE] = str(outcome)
        raise


def _give_outcome(item: pytest.Item) -> None:
    """Give the test the outcome that its findings call for."""
    from sjp_audit.gate.results import Audit
    from sjp_audit.gate.verdict import lets_through, verdict_of
    from sjp_audit.report.text import failure_message, properties

    gate = item.stash[GATE]
    item.stash[_JUDGED] = True
    if gate.policy.export_texts:
        gate.findings[:] = [finding for finding in gate.findings if finding.status == "error"]
        gate.audit = Audit(name=gate.audit.name)
        if not gate.findings:
            pytest.skip("not judged: this run only collects texts")
    gate = run_of(item.config).shown(item)
    item.user_properties += properties(gate.findings)
    verdict = verdict_of(gate.findings)
    if not lets_through(verdict, gate.policy):
        pytest.fail(failure_message(gate.findings, gate.audit, run_of(item.config).rerun_command(item)), pytrace=False)
    if verdict == "inconclusive":
        pytest.xfail("inconclusive, which this run allows")
    if accepted := next((finding.accepted for finding in gate.findings if finding.accepted), None):
        pytest.xfail(printable(f"inconclusive, accepted: {accepted}"))
    if excuse := next(filter(None, (finding.excuse for finding in gate.findings)), None):
        pytest.xfail(printable(excuse))
    skipped = next((finding.reason for finding in gate.findings if finding.status == "skipped"), None)
    if skipped and not any(finding.limit for finding in gate.findings):
        pytest.skip(printable(f"not assessed: {skipped}"))
