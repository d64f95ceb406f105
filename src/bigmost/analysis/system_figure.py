"""Plot each system beside the models and rules, on the items that it answered."""

import pandas as pd
from matplotlib.figure import Figure

from bigmost.analysis import style
from bigmost.analysis.predictions import NO_SETTING

ROW_HEIGHT = 0.19


def plot_systems(table: pd.DataFrame) -> Figure:
    is_trained = table["setting"] != NO_SETTING
    table = table.assign(label=table["model"] + (", " + table["setting"]).where(is_trained, ""))
    sections = dict(list(table.groupby("system", sort=False)))
    heights = [0.9 + ROW_HEIGHT * rows["label"].nunique() for rows in sections.values()]
    figure = Figure(figsize=(style.PAGE_WIDTH, sum(heights) + 0.3), layout="constrained")
    subfigures = figure.subfigures(len(sections), height_ratios=heights, squeeze=False).ravel()
    for subfigure, (system, rows) in zip(subfigures, sections.items(), strict=True):
        labels = rows["label"].unique().tolist()
        panels = subfigure.subplots(1, rows["test_set"].nunique(), sharey=True, squeeze=False)[0]
        for axes, (test_set, cells) in zip(
            panels, rows.groupby("test_set", sort=False), strict=True
        ):
            for cell in cells.itertuples():
                colour = (
                    style.RED
                    if cell.model == system
                    else style.GREY
                    if cell.setting == NO_SETTING
                    else style.BLUE
                )
                y = labels.index(cell.label)
                axes.plot([cell.low, cell.high], [y, y], color=colour)
                axes.plot(cell.mean, y, "o", color=colour, clip_on=False)
            axes.axvline(0.5, color=style.GREY, linestyle="--", linewidth=0.8, zorder=0)
            axes.set(title=test_set, xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5))
            axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        panels[0].set_yticks(range(len(labels)), labels)
        subfigure.suptitle(
            f"Accuracy on the items that {system} answered, with 95 % intervals", fontsize=9
        )
    return figure
