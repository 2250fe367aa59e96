"""Progress for long work: a bar on a terminal, an occasional line in a CI log, nothing for short work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from tqdm import tqdm

# pytest captures stderr, so the plugin sets a context in which writes reach the terminal.
uncaptured: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar("uncaptured", default=nullcontext)
_advance: ContextVar[Callable[[int], object]] = ContextVar("advance", default=lambda _: None)
last_sign_of_life = -1.0  # By `time.monotonic`. A model that shows one does not hang.


def on_terminal() -> AbstractContextManager[object]:
    """Lets a library's own progress bars through."""
    return uncaptured.get()()


class _Stderr:
    def __init__(self) -> None:
        self._uncaptured = uncaptured.get()
        self._line_break = "\n"  # pytest leaves its own line open.
        with self._uncaptured():
            # A notebook is no terminal, but redraws a line as one does.
            self.is_terminal = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel.")

    def write(self, text: str) -> None:
        if not self.is_terminal:
            if not text.strip():
                return
            text, self._line_break = f"{self._line_break}{text.strip()}\n", ""
        with self._uncaptured():
            print(text, end="", file=sys.stderr, flush=True)

    def flush(self) -> None:
        """`write` has flushed already."""


@contextmanager
def progress(description: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with each number of finished units."""
    stream = _Stderr()
    pause = 0.2 if stream.is_terminal else 15
    with tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        file=stream,
        delay=2,
        mininterval=pause,
        maxinterval=60,
        ncols=100,
        leave=False,
        miniters=0,
        smoothing=0,  # The mean rate. The recent one would be reckoned from the last `still_working`.
        position=0,  # A bar within another would write cursor movements into a log.
    ) as bar:
        outer = _advance.set(bar.update)
        try:
            yield bar.update
        finally:
            _advance.reset(outer)


def still_working() -> None:
    """Lets the current bar show itself in the middle of a long unit."""
    global last_sign_of_life
    last_sign_of_life = time.monotonic()
    _advance.get()(0)
