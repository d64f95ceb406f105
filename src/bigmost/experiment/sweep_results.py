"""The table and the figure of a sweep."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bigmost.analysis import style
from bigmost.analysis.predictions import (
    add_correctness,
    drop_control_answers,
    read_predictions,
    read_records,
)
from bigmost.analysis.results import Outputs, Results, Tables
from bigmost.experiment.answers import collect_answers
from bigmost.experiment.config import STUDIES
from bigmost.specs.store import verify_checksums

PANEL_COLUMNS = 3


def compute_tables(results: Results, points: list[dict[str, Any]]) -> Outputs:
    table = pd.concat(_score_point(SimpleNamespace(**point)) for point in points)
    return {"sweep.csv": table}


def _score_point(point: SimpleNamespace) -> pd.DataFrame:
    for directory in {Path(path).parent for path in point.predictions}:
        verify_checksums(directory)
    parts = [read_predictions(point.predictions)] if point.predictions else []
    if point.systems:
        answers = collect_answers(Results(point), **point.systems)["answers.csv"]
        parts.append(add_correctness(drop_control_answers(pd.DataFrame(answers))))
    table = STUDIES[point.study].score_models(pd.concat(parts, ignore_index=True))
    if point.records:
        accuracy = read_records(point.records).groupby(["model", "setting"])["validation_accuracy"]
        table = table.join(accuracy.mean(), on=["model", STUDIES[point.study].setting_column])
    return pd.DataFrame(point.values | {"study": point.study}, index=table.index).join(table)


def plot_figures(tables: Tables, swept_keys: list[str]) -> dict[str, Figure]:
    """Plot accuracy against the first key, with a line for each value of the others."""
    table = tables["sweep"].fillna(dict.fromkeys(swept_keys, "null"))
    points = pd.concat(
        _list_points(str(study), rows, swept_keys)
        for study, rows in table.groupby("study", sort=False)
    )
    series = points.drop(columns=[swept_keys[0], "panel", "mean", "low", "high"]).astype(str)
    series = series.loc[:, series.nunique() > 1]
    if (last_parts := series.columns.str.split(".").str[-1]).is_unique:
        series.columns = last_parts
    points["series"] = [
        ", ".join(f"{key} {value}" for key, value in row.items()) for _, row in series.iterrows()
    ]
    labels, panels = list(points["series"].unique()), points.groupby("panel", sort=False)
    columns = min(PANEL_COLUMNS, len(panels))
    rows = -(-len(panels) // columns)
    height = 0.7 + 2.2 * rows + 0.15 * len(labels)
    figure, grid = style.create_panels(columns, rows, height=height)
    for axes, (title, panel) in zip(grid, panels, strict=False):
        _plot_panel(axes, panel, swept_keys[0], list(points[swept_keys[0]].unique()), labels)
        axes.set_title(str(title))
    for axes in grid[len(panels) :]:
        axes.remove()
    for axes in grid[::columns]:
        axes.set_ylabel("accuracy (tests: 95 % interval)")
    if len(labels) > 1:
        style.add_legend(figure, style.MAX_LEGEND_COLUMNS)
    return {"sweep": figure}


def _list_points(study: str, scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the validation accuracies, and the study's main tests, each with its `panel`."""
    tests = scores.assign(panel=STUDIES[study].label_main_tests(scores))
    tests = tests.assign(setting=tests[STUDIES[study].setting_column]).dropna(subset="panel")
    runs = tests.drop_duplicates([*keys, "model", "setting"])
    validation = runs[[*keys, "model", "setting"]].assign(
        panel="validation", mean=runs.get("validation_accuracy")
    )
    points = pd.concat([validation.dropna(subset="mean"), tests])
    points = points[[*keys, "model", "setting", "panel", "mean", "low", "high"]]
    return points.assign(panel=f"{study}: " + points["panel"])


def _plot_panel(
    axes: Axes, points: pd.DataFrame, key: str, values: list[Any], labels: list[str]
) -> None:
    for label, line in points.groupby("series", sort=False):
        mean = line["mean"].astype(float)
        errors = abs(line[["low", "high"]].sub(mean, axis=0)).fillna(0).to_numpy().T
        line_style = style.get_series_style(labels.index(label))
        axes.errorbar(line[key].map(values.index), mean, errors, label=label, **line_style)
    axes.set_xticks(range(len(values)), [*map(str, values)], fontsize=8, parse_math=False)
    axes.set_xlabel(key, fontsize=8)
    axes.margins(x=0.15)
