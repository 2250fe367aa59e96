"""Sharing the machine's cores out among the workers of a run."""

import os
import sys

# Each is read when its library starts. ONNX Runtime is given torch's number, and the tokenizers use Rayon.
_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)


def share_cores(workers: int | None) -> None:
    # Threads that spin while they wait are many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if not workers:
        return
    import joblib  # It minds affinity and a container's quota.
    from threadpoolctl import threadpool_limits

    share = max(1, joblib.cpu_count() // workers)
    # A scheduler may have set this for the whole job, so it can only lower the share.
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        share = min(share, int(asked) or share)
    os.environ.update(dict.fromkeys(_VARIABLES, str(share)))
    threadpool_limits(share)  # For the libraries that have started already.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(share)
