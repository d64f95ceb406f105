"""The plot style of all figures."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bigmost.base.files import StrPath, write_atomically

# Okabe and Ito's colours, which stay distinct under the common forms of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#666666"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, "#000000", "#999999")
MARKERS = "os^DvPX*<>"
PAGE_WIDTH = 7.0
MAX_LEGEND_COLUMNS = 4

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "lines.markersize": 4,
        "lines.linewidth": 1.3,
        "errorbar.capsize": 2,
        "pdf.fonttype": 42,
    }
)


def create_panels(
    columns: int = 1, rows: int = 1, height: float = 3, width: float = PAGE_WIDTH, **sharing: Any
) -> tuple[Figure, np.ndarray]:
    """Return a figure and a flat array of its axes."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing).ravel()


def get_series_style(index: int) -> dict[str, Any]:
    """Series differ in marker as well as colour, so they are distinct in greyscale."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def get_published_style(index: int) -> dict[str, Any]:
    return get_series_style(index) | {"linestyle": ":", "markerfacecolor": "white", "linewidth": 1}


def draw_chance_line(axes: Axes) -> None:
    axes.axhline(0.5, color=GREY, linestyle="--", linewidth=0.8, zorder=0)


def add_legend(figure: Figure, columns: int) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=columns)


def _wrap_legend(figure: Figure) -> None:
    """Remove columns from the legend until it is no wider than the figure."""
    for columns in range(MAX_LEGEND_COLUMNS, 0, -1):
        if all(each.get_window_extent().width <= figure.bbox.width for each in figure.legends):
            return
        figure.legends.clear()
        add_legend(figure, columns)


def save_figure(figure: Figure, stem: StrPath, width: float | None, dpi: int, footer: str) -> None:
    """Write the figure as PDF and PNG beside `stem`, with any `footer` in a corner."""
    figure.set_figwidth(width or figure.get_figwidth())
    _wrap_legend(figure)
    if footer:
        figure.supxlabel(
            footer, x=0.995, ha="right", fontsize=6.5, color=GREY, wrap=True, parse_math=False
        )
    for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", {})):
        with write_atomically(Path(stem).with_suffix(suffix)) as temporary_path:
            figure.savefig(temporary_path, dpi=dpi, metadata=metadata)
