"""What encoding each distinct window once saves on all test cases, to hold the benchmark's few cases against."""

from pathlib import Path

import material
from edit_audits import run_audits, saving
from rivals import TransformersLoop

from sjp_audit.loading import load_model


def show(models: Path, data: Path) -> None:
    cases = material.french_cases(data)
    _, texts = run_audits(load_model(lambda batch: [0.3] * len(batch)), cases)
    texts["together"] = [text for own in texts.values() for text in own]
    print(f"\nEncoding each distinct window once, on all {len(cases)} cases")
    for kind in ("chunked", "hierarchical"):
        loop = TransformersLoop(kind, models)
        print(f"  {kind}:", ", ".join(f"{name} {saving(loop, own):.2f}x" for name, own in texts.items()), flush=True)
