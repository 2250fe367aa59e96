"""A classifier that reads only the first token needs little of its last layer for the others."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn

from sjp_audit.models.fast.path import Probe, StepsAside, hooked, linear_layers, replace_forward

_CANDIDATES = 8  # The linear layers of one block, and one to spare.


def keep_first_token(network: Any, probe: Probe) -> None:
    """Finds the layers by experiment: one whose other tokens can be NaN without harm does not need them."""
    if network.device.type != "cpu":  # No other device's kernels have been tried on such views.
        raise StepsAside
    calls: list[nn.Module] = []
    with hooked(linear_layers(network), lambda layer, _, output: calls.append(layer) if _by_token(output) else None):
        probe(1)
    candidates = [layer for layer in calls[-_CANDIDATES:] if calls.count(layer) == 1]
    if not candidates:
        raise StepsAside

    def spoil(layer: nn.Module, _: object, output: torch.Tensor) -> None:
        output[candidates.index(layer), 1:] = torch.nan

    with hooked(candidates, spoil):
        is_unharmed = probe(len(candidates)).isfinite().all(dim=1)
    if not is_unharmed.any():
        raise StepsAside
    for layer, unharmed in zip(candidates, is_unharmed, strict=True):
        if unharmed:
            replace_forward(layer, partial(_for_the_first, layer.forward))


def _by_token(output: torch.Tensor) -> bool:
    return output.dim() == 3 and len(output) == 1 and output.shape[1] > 1


def _for_the_first(forward: Callable[[torch.Tensor], torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
    """The other tokens get a view of the first one's output, so that the model's code sees its usual shapes."""
    return forward(rows[:, :1]).expand(-1, rows.shape[1], -1)
