"""What encoding each distinct window once saves in whole audits, to hold the benchmark's few texts against."""

from pathlib import Path

import material
import numpy as np
from edit_audits import Workload, run_audits, savings
from ratios import say
from rivals import TransformersLoop

from sjp_audit.loading import load_model
from sjp_audit.models.base import Decided

COURT_CASES = 400  # The gate's first round.


def show(models: Path, data: Path, annotated: int) -> None:
    workload = Workload(material.french_cases(data, COURT_CASES), material.french_cases(data, annotated), thinning=1)
    _, texts = run_audits(load_model(lambda batch: Decided(*np.full((2, len(batch), 2), [0.7, 0.3]))), workload)
    say(
        f"Encoding each window once, with lower courts in {COURT_CASES} cases and all occlusions of {annotated}",
        heading=True,
    )
    for kind in ("chunked", "hierarchical"):
        say(f"  {kind}: {savings(TransformersLoop(kind, models), texts)}")
