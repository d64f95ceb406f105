"""The figures of the "most" study. Each is drawn from the table that is saved beside it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bigmost.analysis import style
from bigmost.analysis.predictions import NO_SETTING
from bigmost.analysis.results import Tables
from bigmost.analysis.system_figure import plot_systems
from bigmost.analysis.tables import get_display_name
from bigmost.scenes.render import render_scenes
from bigmost.studies.most.analyses import POSTER_PLOT
from bigmost.studies.most.quantifiers import FRACTIONS, MODIFIERS, NUMBERS, QUANTIFIERS
from bigmost.studies.most.weber import CRITERION

SHEET_RATIOS = 2


def plot_figures(tables: Tables, reference: str | None) -> dict[str, Figure]:
    plots: dict[str, Callable[[pd.DataFrame], Figure]] = {
        "training": plot_training,
        "quantifiers": partial(plot_quantifiers, model=reference),
        "ratios": partial(plot_ratios, weber=tables["weber"]),
        "systems": plot_systems,
    }
    return {name: plot(tables[name]) for name, plot in plots.items() if name in tables}


def plot_training(table: pd.DataFrame) -> Figure:
    figure, panels = style.create_panels(table["training_set"].nunique(), sharey=True)
    models = [model for model in table["model"].unique() if model != POSTER_PLOT]
    for axes, (name, rows) in zip(panels, table.groupby("training_set", sort=False), strict=True):
        for model, runs in rows.groupby("model", sort=False):
            if model == POSTER_PLOT:
                line_style = style.get_published_style(0) | {"color": style.GREY}
                axes.plot(
                    runs["step"],
                    runs["read_off_poster"],
                    label="read off the poster’s plot (64 items a step)",
                    **line_style,
                )
            else:
                curve = runs.groupby("step")["validation_accuracy"].mean()
                axes.plot(curve, label=model, **style.get_series_style(models.index(model)))
        style.draw_chance_line(axes)
        axes.set(title=name, xlabel="training step", xscale="log")
    panels[0].set(ylabel="validation accuracy", ylim=(0.45, 1.01))
    style.add_legend(figure, 4)
    return figure


def plot_quantifiers(table: pd.DataFrame, model: str | None) -> Figure:
    """Show `model`, or else the first one, on the training set with the most quantifiers."""
    model = model or next(iter(table["model"]), None)
    scores = table[table["model"] == model]
    figure, (axes,) = style.create_panels(height=3.2)
    for name in scores["training_set"].mode()[:1]:
        axes.set_title(f"{get_display_name(model)} trained on {name}: validation accuracy (%)")
        rows = scores[scores["training_set"] == name]
        if rows["quantifier"].isin(QUANTIFIERS).all():
            _draw_quantifier_grid(axes, rows)
        else:
            figure.set_figheight(1.4 + 0.2 * len(rows))
            bars = axes.barh(rows["quantifier"], 100 * rows["mean"], color=style.BLUE)
            axes.bar_label(bars, fmt="%.0f", padding=2)
            axes.axvline(50, color=style.GREY, linestyle="--", linewidth=0.8)
    return figure


def _draw_quantifier_grid(axes: Axes, scores: pd.DataFrame) -> None:
    modifiers, quantities = list(MODIFIERS), [*NUMBERS, *FRACTIONS]
    grid = np.full((len(modifiers), len(quantities)), np.nan)
    for row in scores.itertuples():
        quantifier = QUANTIFIERS[row.quantifier]
        y, x = modifiers.index(quantifier.comparison), quantities.index(quantifier.quantity)
        grid[y, x] = 100 * row.mean
        text_colour = "black" if row.mean > 0.8 else "white"
        axes.text(x, y, f"{100 * row.mean:.0f}", ha="center", va="center", color=text_colour)
    axes.figure.colorbar(axes.imshow(grid, cmap="cividis", vmin=50, vmax=100, aspect="auto"))
    axes.set_yticks(range(len(modifiers)), modifiers)
    axes.set_xticks(range(len(quantities)), quantities, rotation=35, ha="right")


def plot_ratios(table: pd.DataFrame, weber: pd.DataFrame) -> Figure:
    groups = table.groupby(["model", "training_set"], sort=False)
    columns = 2 if len(groups) == 4 else min(3, max(1, len(groups)))
    rows = max(1, -(-len(groups) // columns))
    figure, panels = style.create_panels(columns, rows, height=0.9 + 2.4 * rows, sharey=True)
    crossings = weber.set_index(["model", "training_set", "layout"])["crossing"]
    for axes, (names, points) in zip(panels, groups, strict=False):
        for index, (layout, curve) in enumerate(points.groupby("layout", sort=False)):
            by_ratio = curve.groupby(curve["more"] / curve["fewer"]).mean(numeric_only=True)
            # On a log axis of ratio − 1, the hard ratios are not crowded together.
            excess = by_ratio.index - 1
            axes.plot(excess, by_ratio["mean"], label=layout, **style.get_series_style(index))
            axes.plot(
                excess,
                by_ratio["published"],
                label=f"{layout}, poster’s table",
                **style.get_published_style(index),
            )
            axes.plot(
                excess,
                by_ratio["read_off_poster"],
                label=f"{layout}, read off its plot",
                **style.get_series_style(index) | {"marker": "x", "linestyle": ":", "linewidth": 1},
            )
            star = style.get_series_style(index) | {
                "marker": "*",
                "markersize": 11,
                "markeredgecolor": "black",
            }
            axes.plot(
                crossings.get((*names, layout), np.nan) - 1,
                CRITERION,
                markeredgewidth=0.5,
                zorder=5,
                **star,
            )
        axes.axhline(CRITERION, color=style.GREY, linewidth=0.8, zorder=0)
        axes.set(
            title=", ".join(name for name in names if name != NO_SETTING),
            xlabel="larger count ÷ smaller count",
            xscale="log",
        )
        axes.set_xticks([0.1, 0.2, 0.5, 1], ["1.1", "1.2", "1.5", "2"])
        axes.minorticks_off()
    for axes in panels[len(groups) :]:
        axes.set_visible(False)
    panels[0].set(
        ylabel="accuracy (★: the 75 % point)", ylim=(min(0.45, table["mean"].min() - 0.02), 1.01)
    )
    style.add_legend(figure, 3)
    return figure


def _select_sheet_examples(examples: pd.DataFrame) -> pd.DataFrame:
    """Choose an item for a few ratios of each layout and control."""
    ratios = examples["ratio"].unique()[1:]
    selected = ratios[np.unique(np.linspace(0, min(len(ratios), 7) - 1, SHEET_RATIOS).astype(int))]
    sets = examples[examples["ratio"].isin(selected)].groupby("test_set", sort=False)
    return pd.concat(items.head(1) for _, items in sets)


def plot_sheet(scenes: np.ndarray, examples: pd.DataFrame) -> tuple[pd.DataFrame, Figure]:
    table = _select_sheet_examples(examples)
    rows = table["layout"].nunique()
    figure, panels = style.create_panels(
        len(table) // rows, rows, height=0.4 + 2.35 * rows, width=9
    )
    for axes, item in zip(panels, table.itertuples(), strict=True):
        axes.imshow(render_scenes(scenes[[item.scene]], 256)[0])
        axes.set(xticks=[], yticks=[])
        axes.set_title(f"{item.layout}, {item.ratio}\ncontrol: {item.control}", fontsize=8)
        caption = item.sentence.replace(" shapes ", "\nshapes ")
        axes.set_xlabel(f"{caption}\n({str(item.answer).lower()})", fontsize=7.5)
    return table, figure
