"""Ends the process from the watchdog's thread, while the main one is stuck in a model."""

import os
import sys
from typing import NoReturn

import pytest

from sjp_audit.plugin.access import HANG, STOPPED


def give_up(config: pytest.Config, hang: str | None) -> NoReturn:
    """Without a `hang`, the run was cancelled."""
    # An xdist controller would replace a worker that says it was interrupted.
    is_worker = hasattr(config, "workerinput")
    status = pytest.ExitCode.TESTS_FAILED if hang or is_worker else pytest.ExitCode.INTERRUPTED
    try:
        if capture := config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend_global_capture()
            capture.read_global_capture()  # Or pytest would print it, whatever `hide_text` says.
        session = config.pluginmanager.get_plugin("session")
        assert isinstance(session, pytest.Session)
        session.exitstatus, session.shouldfail = status, STOPPED if hang else "cancelled"
        if is_worker:
            vars(config)["workeroutput"][HANG] = hang
        elif hang:
            collector = config.pluginmanager.get_plugin("sjp_audit-collector")
            assert collector
            collector.add_error(hang)
        # Told of an interruption, the terminal would look for its exception.
        config.hook.pytest_sessionfinish(session=session, exitstatus=pytest.ExitCode.TESTS_FAILED)
        config._ensure_unconfigure()  # Removes the run's temporary files.
        sys.stdout.flush()
    finally:
        os._exit(status)
