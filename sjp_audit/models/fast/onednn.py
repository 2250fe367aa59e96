"""Matrix products by oneDNN. Torch's default, MKL, leaves half of some processors' vector width unused."""

from typing import Any

import torch


def product(rows: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """`rows @ weights.T`, with gradients for both. `weights` is contiguous, or the transpose of what is."""
    if rows.requires_grad or weights.requires_grad:
        differentiable: torch.Tensor = _Product.apply(rows, weights)  # type: ignore[no-untyped-call]
        return differentiable
    return linear(rows, weights)


def linear(
    rows: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None, *, gelu: bool = False
) -> torch.Tensor:
    """Without gradients. `weights` may be `packed`."""
    activation, variant = ("gelu", "none") if gelu else ("none", "")
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise.default(rows, weights, bias, activation, [], variant)
    return output


def packed(weights: torch.Tensor) -> torch.Tensor:
    """A copy in the layout that oneDNN would otherwise make in every call."""
    reordered: torch.Tensor = torch.ops.mkldnn._reorder_linear_weight(weights.contiguous(), 512)
    return reordered


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(rows, weights)
        return linear(rows, weights)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        (rows, weights), gradient = context.saved_tensors, gradients[0].contiguous()
        return linear(gradient, weights.T), linear(rows.T, gradient.T).T
