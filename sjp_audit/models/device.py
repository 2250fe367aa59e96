"""Where a network runs."""

from typing import Any

import torch

from sjp_audit.errors import ModelError


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS has no class of error for it."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def move_to(device: str | None, network: Any) -> str:
    """Move `network` to `device`, or else to the best one, and name it."""
    device = device or best_device()
    try:
        network.to(device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ModelError(f"The model cannot run on `{device}`: {error}. Choose another --audit-device.") from error
    return device
