"""Between the embeddings and the last layer, a batch's windows run as one row without their padding."""

from contextvars import ContextVar
from typing import Any

import torch
from torch import nn

from sjp_audit.models.fast.attention import is_by_head, packed_lengths
from sjp_audit.models.fast.path import Probe, StepsAside

_is_text: ContextVar[torch.Tensor | None] = ContextVar("is_text")  # Of this thread's batch, if it has padding.


def drop_padding(network: Any, _: Probe) -> None:
    """Only attention mixes tokens, and ours keeps the windows apart. Positions must come with the embeddings."""
    stacks = [each for each in network.modules() if isinstance(each, nn.ModuleList)]
    layers = max(stacks, key=len, default=nn.ModuleList())
    if len(layers) < 2 or not is_by_head(network):
        raise StepsAside
    network.register_forward_pre_hook(_note_mask, with_kwargs=True)
    network.register_forward_hook(_forget_lengths, always_call=True)
    layers[0].register_forward_pre_hook(_pack)
    layers[-1].register_forward_pre_hook(_unpack)


def _note_mask(_network: object, _arguments: object, named: dict[str, torch.Tensor]) -> None:
    mask = named["attention_mask"].bool()
    _is_text.set(None if mask.all() else mask)


def _forget_lengths(*_: object) -> None:
    """After an error too, or the next network on this thread would find them."""
    packed_lengths.set(None)


def _pack(_: object, arguments: tuple[Any, ...]) -> tuple[Any, ...] | None:
    if (is_text := _is_text.get()) is None:
        return None
    packed_lengths.set(is_text.sum(dim=1).tolist())
    return arguments[0][is_text][None], *arguments[1:]


def _unpack(_: object, arguments: tuple[Any, ...]) -> tuple[Any, ...] | None:
    if (is_text := _is_text.get()) is None:
        return None
    packed_lengths.set(None)
    [row] = arguments[0]
    return row.new_zeros(*is_text.shape, row.shape[-1]).index_put((is_text,), row), *arguments[1:]
