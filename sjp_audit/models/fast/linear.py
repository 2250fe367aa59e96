"""Faster linear layers."""

from collections import Counter
from typing import Any

import torch
from torch import nn
from transformers.activations import GELUActivation

from sjp_audit.models.fast import onednn
from sjp_audit.models.fast.path import Probe, StepsAside, hooked, large_layers, replace_forward, require_faster

_TIMED_ROWS = 256


def pack_weights(network: Any, _: Probe) -> None:
    if network.device.type != "cpu" or not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        raise StepsAside
    _replace_layers(network, _Packed)


def lower_precision(network: Any, _: Probe) -> None:
    """Only the products are rounded. Sums along the residual path, norms and attention stay in float32."""
    _replace_layers(network, _Rounded)


def fuse_activations(network: Any, probe: Probe) -> None:
    """A packed layer whose output goes straight into a GELU applies it while the numbers are in the cache."""
    fed: list[tuple[nn.Module, nn.Module | None]] = []
    latest: list[Any] = [None, None]

    def note(layer: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
        if isinstance(layer.forward, _Packed):
            latest[:] = layer, output
        else:
            fed.append((layer, latest[0] if inputs[0] is latest[1] else None))

    packed = [layer for layer in network.modules() if isinstance(layer.forward, _Packed)]
    activations = [layer for layer in network.modules() if type(layer) is GELUActivation]
    with hooked([*packed, *activations], note):
        probe(1)
    feeders = Counter(activation for activation, _ in set(fed))
    pairs = {(activation, layer) for activation, layer in fed if layer is not None and feeders[activation] == 1}
    if not pairs:
        raise StepsAside
    for activation, layer in pairs:
        vars(layer)["forward"].gelu = True
        replace_forward(activation, lambda rows: rows)


def _replace_layers(network: Any, kind: type["_Packed | _Rounded"]) -> None:
    layers = large_layers(network)
    if network.device.type == "cpu":
        layer, weights = max(layers.items(), key=lambda each: each[1].numel())
        rows, new = torch.ones(_TIMED_ROWS, weights.shape[1]), kind(weights, None)
        require_faster(lambda: new(rows), lambda: layer(rows))
    for layer, weights in layers.items():
        replace_forward(layer, kind(weights, vars(layer)["_parameters"].get("bias")))


class _Packed:
    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None) -> None:
        self.weights, self.packed, self.bias = weights, onednn.packed(weights), bias
        self.gelu = False

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        if not rows.requires_grad:
            return onednn.linear(rows, self.packed, self.bias, gelu=self.gelu)
        output: torch.Tensor = _InputGradient.apply(rows, self)  # type: ignore[no-untyped-call]
        return nn.functional.gelu(output) if self.gelu else output


class _InputGradient(torch.autograd.Function):
    """Attributions need no gradient of the weights, so the input need not be kept."""

    @staticmethod
    def forward(context: Any, rows: torch.Tensor, layer: _Packed) -> torch.Tensor:
        context.weights = layer.weights
        return onednn.linear(rows, layer.packed, layer.bias)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return onednn.linear(gradients[0], context.weights.T), None


class _Rounded:
    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None) -> None:
        self.weights, self.bias = weights.bfloat16(), None if bias is None else bias.bfloat16()

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        return nn.functional.linear(rows.bfloat16(), self.weights, self.bias).float()
