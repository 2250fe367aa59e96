"""Timing, and the targets that the times are held to."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

TOLERANCE = 1e-4  # For probabilities.


@dataclass(frozen=True)
class Target:
    name: str
    measured: str
    wanted: str
    holds: bool


def at_least(name: str, ratio: float, wanted: float) -> Target:
    return Target(name, f"{ratio:.2f}x", f"at least {wanted:g}x", ratio >= wanted)


def same_probabilities(name: str, difference: float) -> Target:
    return Target(f"{name}: probabilities", f"{difference:.0e}", f"within {TOLERANCE:.0e}", difference <= TOLERANCE)


def timed(work: Callable[..., Any], *arguments: Any, **settings: Any) -> tuple[float, Any]:
    start = perf_counter()
    result = work(*arguments, **settings)
    return perf_counter() - start, result


def say(text: str, *, heading: bool = False) -> None:
    print("\n" * heading + textwrap.fill(text, 110), flush=True)


def summarize(targets: Sequence[Target]) -> None:
    print("\nTargets")
    for each in targets:
        print(f"  {each.name:<62}{each.measured:>8}  {each.wanted:<18}{'holds' if each.holds else 'MISSED'}")
