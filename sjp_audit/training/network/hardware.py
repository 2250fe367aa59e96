"""The device, and the precision that is fastest on it."""

from dataclasses import dataclass
from typing import Self

import torch

from sjp_audit.errors import AuditError
from sjp_audit.models.device import best_device


@dataclass(frozen=True)
class Hardware:
    device: str

    @classmethod
    def named(cls, device: str | None) -> Self:
        usable = dict.fromkeys([best_device(), "cpu"])
        if device and device not in usable:
            raise AuditError(
                f"Training cannot run on `{device}`. Choose {' or '.join(usable)} as --device. "
                "To pick one of several GPUs, set CUDA_VISIBLE_DEVICES."
            )
        return cls(device or best_device())

    @property
    def precision(self) -> str:
        """For training. The weights stay float32."""
        if self.device != "cuda":
            return "float32"
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"

    @property
    def encoding_precision(self) -> str:
        """For a frozen encoder. Native bfloat16 halves its time on a processor; emulated, it would be slower."""
        return "bfloat16" if self.device == "cpu" and torch.cpu._is_avx512_bf16_supported() else self.precision

    @property
    def tokens_per_pass(self) -> int:
        return 2048 if self.device == "cpu" else 8192
