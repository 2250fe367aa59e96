"""What a fast path is, and the means by which one finds out whether it fits a network and this processor."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

Probe = Callable[[int], torch.Tensor]  # Runs the network on so many copies of a short window.

SMALLEST_WEIGHTS = 128 * 128  # A smaller product takes less time than calling it another way.


class StepsAside(Exception):
    """The path does not fit, and has changed nothing."""


@dataclass(frozen=True)
class FastPath:
    name: str
    apply: Callable[[Any, Probe], None]


def linear_layers(network: nn.Module) -> dict[nn.Module, torch.Tensor]:
    """Each with its weights as (outputs, inputs). A subclass may compute anything, and is left out."""
    layers = ((layer, type(layer)) for layer in network.modules())
    return {
        layer: layer.get_parameter("weight").detach().T if kind is Conv1D else layer.get_parameter("weight").detach()
        for layer, kind in layers
        if kind in (nn.Linear, Conv1D)
    }


def large_layers(network: nn.Module) -> dict[nn.Module, torch.Tensor]:
    if found := {layer: each for layer, each in linear_layers(network).items() if each.numel() >= SMALLEST_WEIGHTS}:
        return found
    raise StepsAside


def replace_forward(layer: nn.Module, forward: Callable[..., torch.Tensor]) -> None:
    """The layer keeps its class, hooks and attributes, on which a model's code may rely."""
    vars(layer)["forward"] = forward


@contextmanager
def hooked(layers: Any, hook: Callable[..., Any]) -> Iterator[None]:
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_hook(hook))
        yield


def require_faster(new: Callable[[], object], old: Callable[[], object]) -> None:
    """By the best of a few turns, which other work on the machine hardly disturbs."""
    times = [[_seconds(each) for each in (new, old)] for _ in range(7)]
    new_time, old_time = map(min, zip(*times, strict=True))
    if new_time >= old_time:
        raise StepsAside


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start
