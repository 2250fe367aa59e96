"""How often each fault fails and passes, by its strength and the number of cases."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.validation.faults import FAULTS
from benchmarks.validation.runs import SIZES
from benchmarks.validation.targets import Results

_COLOURS = ("#999999", "#e69f00", "#009e73", "#0072b2")


def draw_curves(results: Results, file: Path) -> None:
    figure = Figure(figsize=(9, 11), layout="constrained")
    *panels, key = figure.subplots(6, 3, sharex=True, sharey=True).flat
    for fault, panel in zip(FAULTS, panels, strict=True):
        rows = results[fault.name].query("leads and not is_full_slice")
        panel.axvline(1, color="black", linewidth=0.6)
        for size, colour in zip(SIZES, _COLOURS, strict=True):
            shares = rows[rows["size"] == size].groupby("strength")[["fails", "passes"]].mean()
            panel.plot(shares.fails, color=colour, marker=".", label=f"{size:,} cases a language")
            if fault.blocks_unless_passed:
                panel.plot(shares.passes, color=colour, linestyle="--", linewidth=1)
        panel.set_title(fault.title, fontsize=10)
        panel.set_xticks([0, 1, 2, 3], ["clean", "limit", "2×", "3×"])
        panel.tick_params(labelbottom=True)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), title="Solid: fail. Dashed: pass", loc="center", frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "validation"}):
        figure.savefig(file, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
