"""The size study's figures. Each is drawn from the table that is saved beside it."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bigmost.analysis import style
from bigmost.analysis.results import Tables
from bigmost.analysis.system_figure import plot_systems
from bigmost.analysis.tables import get_display_name
from bigmost.scenes.render import render_scenes
from bigmost.studies.size.scales import POSITIVES
from bigmost.studies.size.sentences import swap_adjectives

CAPTION_WIDTH = 58
PCA_SETTINGS = ("A", "B", "C", "H")
DISTANCE_SETTINGS = ("H", "16K")
MODEL_TESTS = ("unseen", "balanced", "matched")
SHAPE_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "rectangle": "D"}
SHAPE_MARKERS |= {"ellipse": "o", "cross": "P"}


def plot_figures(
    tables: Tables, reference: str | None, systems: Sequence[str] = ()
) -> dict[str, Figure]:
    plots: dict[str, Callable[[pd.DataFrame], Figure]] = {
        "figure2": plot_figure2,
        "figure3": plot_figure3,
        "figure4": plot_figure4,
        "figure5": plot_figure5,
        "compositional": plot_compositional,
        "distance": partial(plot_distance, model=reference, systems=systems),
        "systems": plot_systems,
        "models": plot_models,
    }
    return {name: plots[name](table) for name, table in tables.items()}


def _select_figure1_examples(examples: pd.DataFrame) -> pd.DataFrame:
    """Return a true and a false example, each with its adjective-swapped version."""
    two = pd.concat([examples[examples["answer"] == answer].head(1) for answer in (True, False)])
    both = pd.concat(
        [two.assign(version="original"), swap_adjectives(two).assign(version="swapped")]
    )
    return both[["scene", "version", "sentence", "answer"]]


def plot_figure1(scenes: np.ndarray, examples: pd.DataFrame) -> tuple[pd.DataFrame, Figure]:
    table = _select_figure1_examples(examples)
    figure, panels = style.create_panels(2, height=4)
    for axes, (scene, rows) in zip(panels, table.groupby("scene", sort=False), strict=True):
        axes.imshow(render_scenes(scenes[[scene]], 512)[0])
        axes.set(xticks=[], yticks=[])
        lines = [f"{r.version}: {r.sentence} ({str(r.answer).lower()})" for r in rows.itertuples()]
        wrapped = [textwrap.fill(line, CAPTION_WIDTH) for line in lines]
        axes.set_xlabel("\n".join(wrapped), fontsize=8, linespacing=1.6)
    return table, figure


def plot_figure2(table: pd.DataFrame) -> Figure:
    figure, panels = style.create_panels(table["test_set"].nunique(), height=3.2, sharey=True)
    seeds = table["n_seeds"].max()
    label = f"bigmost: mean ± sd over {seeds} seeds" if seeds > 1 else "bigmost: one seed"
    for axes, (test_set, rows) in zip(panels, table.groupby("test_set", sort=False), strict=True):
        if rows["published_mean"].notna().any():
            published = "published_mean", "published_sd", "published: mean ± sd"
            _plot_over_settings(axes, rows, *published, style.get_published_style(1))
        _plot_over_settings(axes, rows, "mean", "sd", label, style.get_series_style(0))
        names = rows["setting"] + rows["unexpected_percent"].map(" ({:g} %)".format)
        axes.set_xticks(range(len(rows)), names, rotation=90)
        style.draw_chance_line(axes)
        axes.set(title=f"{test_set} test", xlabel="", ylim=(0, 1))
    panels[len(panels) // 2].set_xlabel("setting (unexpected items in training)")
    panels[0].set_ylabel("accuracy (dashed: chance)")
    style.add_legend(figure, 2)
    return figure


def plot_figure3(table: pd.DataFrame) -> Figure:
    available = list(table["setting"].unique())
    selected = [setting for setting in PCA_SETTINGS if setting in available] or available[:4]
    figure, panels = style.create_panels(len(selected), height=2.6)
    for axes, setting in zip(panels, selected, strict=True):
        rows = table[table["setting"] == setting]
        for (adjective, noun), points in rows.groupby(["adjective", "noun"]):
            colour = style.RED if adjective in POSITIVES else style.BLUE
            axes.scatter(
                points["pc1"],
                points["pc2"],
                16,
                marker=SHAPE_MARKERS[noun],
                label=f"{adjective} {noun}",
                edgecolors=colour,
                facecolors=colour if adjective in POSITIVES else "none",
                linewidths=0.8,
            )
        first = rows.iloc[0]
        axes.set(title=setting, xticks=[], yticks=[])
        axes.set(xlabel=f"PC1 ({first['pc1_share']:.0%})", ylabel=f"PC2 ({first['pc2_share']:.0%})")
    style.add_legend(figure, 4)
    return figure


def plot_figure4(table: pd.DataFrame) -> Figure:
    figure, (axes,) = style.create_panels(width=4)
    labels = {"size": "the two adjectives", "shape": "the shapes, pairwise"}
    for index, (grouping, rows) in enumerate(table.groupby("grouping", sort=False)):
        _plot_over_settings(
            axes, rows, "cosine", None, labels[grouping], style.get_series_style(index)
        )
    axes.set_ylabel("cosine between centroids")
    axes.set_ylim(min(0, axes.get_ylim()[0]), 1.02)
    style.add_legend(figure, 2)
    return figure


def plot_figure5(table: pd.DataFrame) -> Figure:
    figure, (axes,) = style.create_panels(width=4)
    for index, (test_set, rows) in enumerate(table.groupby("test_set", sort=False)):
        _plot_over_settings(
            axes, rows, "mean", "sd", f"{test_set} test", style.get_series_style(index)
        )
    axes.set(ylabel="share of answers that change\nwith the adjective", ylim=(0, 1.02))
    style.add_legend(figure, 2)
    return figure


def plot_compositional(table: pd.DataFrame) -> Figure:
    settings = table["setting"].unique()
    figure, panels = style.create_panels(2, len(settings), height=3.2 * len(settings), sharex=True)
    for row, setting in enumerate(settings):
        for column, suffix in enumerate(("", "-no-adjective")):
            axes = panels[2 * row + column]
            for index, test_set in enumerate(("seen", "unseen")):
                rows = table[
                    (table["setting"] == setting) & (table["test_set"] == test_set + suffix)
                ]
                names = rows["group"] + f" ({test_set})" * bool(suffix)
                names = names.replace("all", f"all ({test_set})")
                colour = style.COLOURS[index]
                axes.barh(
                    names,
                    rows["mean"],
                    xerr=rows["sd"].fillna(0),
                    color=colour,
                    label=f"{test_set} test",
                )
                axes.plot(
                    rows["published"],
                    names,
                    "D",
                    color="black",
                    markerfacecolor="white",
                    label="published" if table["published"].count() else None,
                )
            axes.axvline(0.5, color=style.GREY, linestyle="--", linewidth=0.8)
            title = f"{setting}, {'without' if suffix else 'with'} the adjective"
            axes.set(title=title, xlabel="accuracy", xlim=(0, 1))
            axes.invert_yaxis()
    style.add_legend(figure, 3)
    return figure


def plot_distance(table: pd.DataFrame, model: str | None, systems: Sequence[str] = ()) -> Figure:
    available = list(table["answerer"].unique())
    rules = [name for name in ("mean-k", "largest-of-shape") if name in available]
    settings = [name for name in DISTANCE_SETTINGS if name in available]
    settings = settings or [name for name in available if name not in (*rules, *systems)][:2]
    settings += [name for name in systems if name in available]
    selected = table[table["answerer"].isin(settings)]["test_set"].unique()
    tests = [name for name in ("balanced", "hard") if name in selected] or list(selected[:2])
    figure, panels = style.create_panels(max(1, len(tests)), sharey=True)
    for axes, test_set in zip(panels, tests, strict=False):
        for index, name in enumerate(settings + rules):
            rows = table[(table["answerer"] == name) & (table["test_set"] == test_set)]
            line_style = (
                style.get_published_style(index) if name in rules else style.get_series_style(index)
            )
            label = f"rule {name}" if name in rules else f"{get_display_name(model)}, {name}"
            label = name if name in systems else label
            axes.plot(rows["distance"], rows["accuracy"], label=label, **line_style)
        style.draw_chance_line(axes)
        axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
        axes.set(
            title=f"{test_set} test",
            xlabel="target's distance above the threshold,\nas a share of the range",
        )
    panels[0].set(ylabel="accuracy", ylim=(-0.03, 1.03))
    style.add_legend(figure, 4)
    return figure


def plot_models(table: pd.DataFrame) -> Figure:
    available = list(table["test_set"].unique())
    tests = [name for name in MODEL_TESTS if name in available] or available[:3]
    table = table[table["test_set"].isin(tests)]
    settings, names = list(table["setting"].unique()), list(table["model"].unique())
    figure, panels = style.create_panels(
        len(tests), height=3.3 + 0.15 * (len(names) // 3), sharey=True
    )
    for axes, test_set in zip(panels, tests, strict=True):
        for index, name in enumerate(names):
            rows = table[(table["model"] == name) & (table["test_set"] == test_set)]
            scores = rows.set_index("setting").reindex(settings)
            # Offset each model, so that equal scores do not overlap.
            positions = np.arange(len(settings)) + 0.5 * (index + 0.5) / len(names) - 0.25
            is_step = scores.index.str.len() == 1
            for part, line_style in ((is_step, {"label": name}), (~is_step, {"linestyle": ""})):
                mean, sd = scores["mean"][part], scores["sd"][part].fillna(0)
                axes.errorbar(
                    positions[part],
                    mean,
                    sd,
                    capsize=0,
                    **line_style,
                    **style.get_series_style(index),
                )
        style.draw_chance_line(axes)
        axes.set(title=f"{test_set} test", xlabel="setting", ylim=(0, 1.02))
        labels = [name if len(name) <= 5 else f"{name[:4]}." for name in settings]
        axes.set_xticks(range(len(settings)), labels, fontsize=8)
        for label in axes.get_xticklabels():
            label.set_rotation(90 * (len(label.get_text()) > 1))
    panels[0].set_ylabel("accuracy (dashed: chance)")
    style.add_legend(figure, 4)
    return figure


def _plot_over_settings(
    axes: Axes, rows: pd.DataFrame, mean: str, sd: str | None, label: str, line_style: dict
) -> None:
    """Plot one series over the settings. 16K is not in the sequence A–H, so it is unconnected."""
    positions = np.arange(len(rows))
    joined = (rows["setting"] != "16K").to_numpy()
    for part, name in ((joined, label), (~joined, None)):
        errors = rows[sd][part] if sd and rows[sd][part].notna().any() else None
        axes.errorbar(positions[part], rows[mean][part], errors, label=name, **line_style)
    axes.set_xticks(positions, rows["setting"], fontsize=8)
    axes.set_xlabel("setting")
