"""What the forks of `warm` share. Nothing here may import torch, since tests check which runs do without it."""

import gc
import runpy
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

from sjp_audit.plugin import run  # noqa: F401
from sjp_audit.report.html import render
from sjp_audit.report.page import specimen

for plugin in entry_points(group="pytest11"):
    plugin.load()
for name in ("pandas", "scipy.optimize", "scipy.stats", "xdist.dsession"):
    import_module(name)
for audit in (Path(__file__).parents[2] / "audits").glob("test_*.py"):
    runpy.run_path(str(audit))
render(specimen({"finished": "2000-01-01T00:00:00+00:00", "depth": "release", "seed": "0", "sjp_audit": "", "id": ""}))
gc.freeze()  # pytest ends with full collections.
