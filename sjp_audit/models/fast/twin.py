"""A twin of a network with those fast paths that leave its outputs as they are."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch

from sjp_audit.models.chunking import Tokens
from sjp_audit.models.fast.path import FastPath, StepsAside

Run = Callable[[Any, list[Tokens]], torch.Tensor]  # From a network and a batch to one row per window.


@dataclass(frozen=True)
class Twin:
    network: Any
    paths: tuple[FastPath, ...] = ()


def checked_twin(plain: Any, paths: Sequence[FastPath], run: Run, short: Tokens, agrees: Callable[[Any], bool]) -> Twin:
    """With all of `paths` that fit if it then `agrees` with the plain network, and else with each that keeps it so."""

    def attempt(chosen: Sequence[FastPath]) -> Twin | None:
        # These paths lean on torch's internals and on each model's code, and no failure of theirs is the user's.
        with suppress(Exception):
            twin = _twin(plain, chosen, run, short)
            if not twin.paths or agrees(twin.network):
                return twin
        return None

    best = attempt(paths)
    if best is None:
        best = Twin(plain)
        for path in paths:
            best = attempt([*best.paths, path]) or best
    return best


def _twin(plain: Any, paths: Sequence[FastPath], run: Run, short: Tokens) -> Twin:
    # Both have the same weights in memory, and the same layer of embeddings, at which gradients are taken.
    shared = chain(plain.parameters(), plain.buffers(), [plain.get_input_embeddings()])
    network = deepcopy(plain, {id(each): each for each in shared})
    applied = []
    with torch.inference_mode(False), torch.no_grad():
        for path in paths:
            with suppress(StepsAside):
                path.apply(network, lambda copies: run(network, [short] * copies))
                applied.append(path)
    return Twin(network if applied else plain, tuple(applied))
