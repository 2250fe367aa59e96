"""An audit makes millions of objects that stay. Walking them again and again would cost seconds."""

import atexit
import gc

import pytest

_THRESHOLD = pytest.StashKey[tuple[int, ...]]()


def collect_rarely(config: pytest.Config) -> None:
    config.stash[_THRESHOLD] = gc.get_threshold()
    gc.set_threshold(10_000, 100, 10)
    config.add_cleanup(gc.freeze)  # pytest ends with full collections,
    atexit.register(gc.freeze)  # and so does Python.


def collect_as_before(config: pytest.Config) -> None:
    """For a program that called pytest and goes on."""
    if threshold := config.stash.get(_THRESHOLD, None):
        gc.set_threshold(*threshold)
        gc.unfreeze()
