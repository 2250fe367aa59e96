"""Attention by oneDNN's products, through Transformers' attention interface."""

from contextvars import ContextVar
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from sjp_audit.models.fast.onednn import product
from sjp_audit.models.fast.path import Probe, StepsAside, require_faster

SHORTEST = 176  # In tokens. Below, one call for all heads beats a call for each.
_NAME = "sjp_audit_by_head"
_TIMED_SHAPE = (1, 4, 384, 64)

# While this thread's batch is one row of windows: see `unpadding`.
packed_lengths: ContextVar[list[int] | None] = ContextVar("packed_lengths", default=None)


def attend_by_head(network: Any, _: Probe) -> None:
    is_encoder = any(getattr(layer, "is_causal", None) is False for layer in network.modules())
    if network.device.type != "cpu" or network.config._attn_implementation != "sdpa" or not is_encoder:
        raise StepsAside
    heads = torch.ones(_TIMED_SHAPE)
    require_faster(
        lambda: _by_head(heads, heads, heads, 1),
        lambda: torch.nn.functional.scaled_dot_product_attention(heads, heads, heads),
    )
    AttentionInterface.register(_NAME, _attention)
    AttentionMaskInterface.register(_NAME, sdpa_mask)
    network.config._attn_implementation = _NAME


def is_by_head(network: Any) -> bool:
    return bool(network.config._attn_implementation == _NAME)


def _attention(
    layer: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None, **settings: Any
) -> tuple[torch.Tensor, None]:
    """Takes (windows, heads, tokens, width), and gives (windows, tokens, heads, width)."""
    if lengths := packed_lengths.get():
        windows = zip(*(torch.split(each, lengths, dim=2) for each in (query, key, value)), strict=True)
        return torch.cat([_attend(layer, q, k, v, None, settings) for q, k, v in windows], dim=1), None
    return _attend(layer, query, key, value, mask, settings), None


def _attend(
    layer: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, settings: dict[str, Any]
) -> torch.Tensor:
    tokens = query.shape[2]
    is_plain = (
        not (settings.get("is_causal") or getattr(layer, "is_causal", True))
        and all(settings.get(name) is None for name in ("position_bias", "softcap"))
        and key.shape[1] == query.shape[1]
    )
    if is_plain and query.stride(2) == 0:  # One query stands for all: see `first_token`.
        first_mask = None if mask is None else mask[:, :, :1]
        output, _ = sdpa_attention_forward(layer, query[:, :, :1], key, value, first_mask, **settings)
        return output.expand(-1, tokens, -1, -1)
    if is_plain and mask is None and tokens >= SHORTEST:
        return _by_head(query, key, value, settings.get("scaling") or query.shape[-1] ** -0.5)
    return sdpa_attention_forward(layer, query, key, value, mask, **settings)[0]


def _by_head(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
    windows, heads, tokens, _ = query.shape
    queries, keys, values = (each.contiguous().flatten(0, 1) for each in (query * scale, key, value))
    outputs = [product(product(q, k).softmax(-1), v.T) for q, k, v in zip(queries, keys, values, strict=True)]
    return torch.stack(outputs, dim=1).view(tokens, windows, heads, -1).transpose(0, 1).contiguous()
