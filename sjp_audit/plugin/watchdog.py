"""Ends a run in good order when it is cancelled or its model hangs.

The model runs in the main thread, as its author tested it. A signal gets that thread out of Python code and of waits.
If it stays in compiled code, a second thread ends the run in its place. If that code keeps the interpreter's lock too,
only `faulthandler` can still act, and the report remains the one with which the run started.
"""

import _thread
import faulthandler
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

from sjp_audit import progress
from sjp_audit.errors import UnusableModel

_GRACE = 3  # Seconds for the main thread to heed a signal. CI servers kill some ten seconds after they cancel.
_TO_WRITE_THE_REPORT = 600
_TICK = 0.25
_CANCELLING = (signal.SIGINT, signal.SIGTERM)


@dataclass
class _Wait:
    what: str
    seconds: float
    since: float
    hang: str | None = None  # The message, once the time is up.
    give_up_at: float | None = None

    @property
    def seconds_left(self) -> float:
        return max(self.since, progress.last_sign_of_life) + self.seconds - time.monotonic()

    @property
    def grace(self) -> float:
        return min(_GRACE, self.seconds)


class Watchdog:
    def __init__(self, give_up: Callable[[str | None], None]) -> None:
        """`give_up` is told of the hang, or `None` if the run was cancelled, and ends the process."""
        self._give_up = give_up
        self.signal: signal.Signals | None = None  # The one that cancelled the run.
        self._wait: _Wait | None = None
        self._lock = threading.Lock()  # Keeps the main thread within `watching` while the run is ended without it.
        self._is_shielded = self._is_running = self._has_hung = False
        self._signals = ExitStack()

    def start(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            return  # No other can handle signals.
        with progress.on_terminal():
            self._stderr = os.dup(2)
        self._news, self._wakeup = socket.socketpair()
        self._news.settimeout(_TICK)
        self._wakeup.setblocking(False)
        # Python writes each signal's number there at once, even while the main thread cannot run its handler.
        self._signals.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(self._wakeup.fileno()))
        for number in _CANCELLING:
            if number == signal.SIGTERM or signal.getsignal(number) is signal.default_int_handler:
                self._signals.callback(signal.signal, number, signal.signal(number, self._interrupt) or signal.SIG_DFL)
        if sys.platform != "win32":  # A model's pool of processes ends its children with SIGTERM.
            os.register_at_fork(after_in_child=self._signals.close)
        self._is_running = True
        self._thread = threading.Thread(target=self._keep_watch, name="sjp_audit watchdog", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if not self._is_running or threading.current_thread() is self._thread:
            return
        self._is_running = False
        self._signals.close()
        self._wakeup.close()
        self._thread.join()
        self._news.close()
        if self._has_hung or self.signal:
            # Python would wait for the model's threads for ever, and does so before it calls anything in `atexit`.
            at_exit = threading._register_atexit  # type: ignore[attr-defined]
            at_exit(faulthandler.dump_traceback_later, _GRACE, file=self._stderr, exit=True)
        else:
            os.close(self._stderr)

    def shield(self) -> None:
        """From here on the run is ending anyway, and a further signal would only cost its report."""
        self._is_shielded = True

    @contextmanager
    def watching(self, what: str, seconds: float) -> Iterator[None]:
        """Raises `UnusableModel` if the block shows no sign of life for that long."""
        if not self._is_running or self._wait:
            yield
            return
        wait = _Wait(what, seconds, time.monotonic())
        try:
            try:
                self._arm_last_resort(wait)
                self._wait = wait
                yield
            finally:
                with self._lock:
                    self._wait = None
                    faulthandler.cancel_dump_traceback_later()
        except BaseException:
            if not wait.hang:
                raise
        # The model may have swallowed the interruption.
        if wait.hang:
            raise UnusableModel(wait.hang) from None
        if self.signal:
            raise KeyboardInterrupt

    def _interrupt(self, number: int, _: FrameType | None) -> None:
        if self._is_shielded:
            return
        if not self._has_hung:
            self.signal = signal.Signals(number)
        raise KeyboardInterrupt

    def _keep_watch(self) -> None:
        while self._is_running:
            arrived = b""
            with suppress(TimeoutError):
                arrived = self._news.recv(64)
            with self._lock:
                if self._wait:
                    self._look_at(self._wait, [signal.Signals(each) for each in arrived if each in _CANCELLING])

    def _look_at(self, wait: _Wait, signals: list[signal.Signals]) -> None:
        if wait.give_up_at:
            if time.monotonic() > wait.give_up_at:
                faulthandler.dump_traceback_later(_TO_WRITE_THE_REPORT, file=self._stderr, exit=True)
                self._give_up(wait.hang)
        elif signals:
            self.signal, wait.give_up_at = signals[0], time.monotonic() + _GRACE
        elif wait.seconds_left < 0:
            self._has_hung = True
            wait.hang, wait.give_up_at = _describe_hang(wait), time.monotonic() + wait.grace
            if sys.platform == "win32":
                _thread.interrupt_main(signal.SIGTERM)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        else:
            self._arm_last_resort(wait)

    def _arm_last_resort(self, wait: _Wait) -> None:
        faulthandler.dump_traceback_later(max(wait.seconds_left, 0) + wait.grace + _GRACE, file=self._stderr, exit=True)


def _describe_hang(wait: _Wait) -> str:
    frame = sys._current_frames()[threading.main_thread().ident or 0]
    return (
        f"The model hangs: it did not finish {wait.what} in {wait.seconds:,.6g} s "
        f"({frame.f_code.co_filename}, line {frame.f_lineno}). If it is only slow, set a higher `timeout`."
    )
