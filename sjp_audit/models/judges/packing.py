"""A judge's network with packed linear layers, where they are faster and give the same answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sjp_audit.models.chunking import Tokens
from sjp_audit.models.fast.engine import is_large
from sjp_audit.models.fast.linear import pack_weights
from sjp_audit.models.fast.path import FastPath
from sjp_audit.models.fast.twin import Twin, checked_twin
from sjp_audit.models.judges.likelihood import TOLERANCE, Reader

_MOST_PARAMETERS = 2_000_000_000  # The packed weights are a second copy in memory.


def packed_twin(network: Any, plain_reader: Callable[[Any], Reader], probe: Tokens) -> Twin:
    if not is_large(network) or network.num_parameters() > _MOST_PARAMETERS:
        return Twin(network)

    def answers(each: Any) -> Any:
        return plain_reader(each).likelihoods(probe).answers

    return checked_twin(
        network,
        [FastPath("packed_weights", pack_weights)],
        lambda each, _: answers(each),
        probe,
        lambda twin: np.allclose(answers(twin), answers(network), rtol=TOLERANCE, atol=0),
    )
