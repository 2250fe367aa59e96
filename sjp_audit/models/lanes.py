"""Sharing the processor's cores among batches."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Output = TypeVar("Output")

_MOST_LANES = 8  # More would queue for Python's lock.


def in_lanes(work: Callable[[Batch], Output], batches: Sequence[Batch]) -> Iterator[Output]:
    """Several batches at once, each on its share of torch's threads, which then need not wait for each other."""
    threads = torch.get_num_threads()
    lanes = min(threads, len(batches), _MOST_LANES)
    if lanes < 2:
        yield from map(work, batches)
        return
    # A new thread takes over the number when it first asks for it.
    with using_threads(threads // lanes), ThreadPoolExecutor(lanes, initializer=torch.get_num_threads) as pool:
        yield from pool.map(work, batches)


def fair_share(waiting: int) -> int:
    """The most of the waiting work that the next batch may take. Batches shrink, so that the lanes end together."""
    return waiting // (2 * min(torch.get_num_threads(), _MOST_LANES) - 1)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """For this thread, and for each that starts meanwhile."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
