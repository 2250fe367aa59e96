"""Running tasks on Dask. Where Dask would wait for ever, this ends in an error."""

import logging
import time
import uuid
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from multiprocessing.pool import ThreadPool
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker

from sjp_audit.cluster.scheduler import Scheduler
from sjp_audit.errors import UnusableModel
from sjp_audit.progress import still_working

_SECONDS_BETWEEN_LOOKS = 1.0
_LOST = "The connection to the Dask scheduler was lost. Check that it still runs, and start the audit again."


class Connection:
    def __init__(self, scheduler: Scheduler) -> None:
        self._wait = scheduler.wait
        self._timeout = float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
        self._client = _connect(scheduler, self._timeout)
        weakref.finalize(self, _close, self._client)

    def workers(self) -> int:
        """One that is short of memory pauses, and does not count."""
        with self._clear_errors():
            found = self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=self._timeout)
        return sum(worker["status"] == "running" for worker in found["workers"].values())

    def run(self, function: Callable[..., Any], calls: Iterable[tuple[object, ...]]) -> Generator[Any, None, None]:
        """The results in order. Dask hands a dead worker's tasks to the others."""
        with self._clear_errors():
            futures = [self._client.submit(function, *each, key=f"sjp_audit-{uuid.uuid4().hex}") for each in calls]
            try:
                for future in futures:
                    yield self._result(future)
                    still_working()
            finally:
                for future in futures:
                    future.release()

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=min(_SECONDS_BETWEEN_LOOKS, self._wait))
            if self.workers():
                last_seen = time.monotonic()
                continue
            still_working()  # Only now, or the run's `timeout` would never end a model that hangs on a worker.
            if time.monotonic() - last_seen > self._wait:
                raise UnusableModel(
                    f"The Dask cluster has had no running worker for {self._wait:g} s. Start some, or see in their "
                    "logs why they ended or paused. If they wait in a queue, raise `scheduler_wait`."
                )

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        """Dask's own messages quote the address."""
        try:
            yield
        except UnusableModel:
            raise
        except KilledWorker:
            raise UnusableModel(
                "The same texts ended one Dask worker after another, most likely for lack of memory. See the "
                "workers' logs, and raise their `--memory-limit` or lower `batch_size`."
            ) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise UnusableModel(_LOST) from None
            raise UnusableModel(
                f"The Dask cluster could not run a task ({type(error).__name__}). See its logs, and install the "
                "same Python, Dask and sjp-audit on the scheduler, the workers and this machine."
            ) from None


def _connect(scheduler: Scheduler, timeout: float) -> Any:
    """In a daemon thread, since Dask's own timeout does not cover a port that accepts and then stays silent."""
    try:
        with ThreadPool(1) as thread:
            # Not the default client, or a model that uses Dask itself would compute there.
            return thread.apply_async(Client, [scheduler.address()], {"set_as_default": False}).get(timeout)
    except UnusableModel:
        raise
    except Exception as error:
        kind = type(error).__name__
    # Raised out here, it keeps no frame that holds the address, which `--showlocals` would print.
    raise UnusableModel(
        f"The Dask scheduler cannot be reached ({kind}). Check `scheduler`, that the scheduler runs and, for tls://, "
        "the certificates in Dask's configuration."
    )


def _close(client: Any) -> None:
    """Quietly: a client that is still trying to reconnect would log tracebacks."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    with suppress(Exception):
        client.close(timeout=2)
    log.disabled = was_disabled
