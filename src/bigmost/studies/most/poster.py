"""The poster's numbers. Only its table is published as numbers: the rest is read off its plots."""

from pathlib import Path

import numpy as np
import pandas as pd

from bigmost.base.tabular import read_csv
from bigmost.studies.most import weber
from bigmost.studies.most.world import parse_ratio

PUBLISHED = Path(__file__).parent / "published"


def select_poster_controls(stimuli: pd.DataFrame) -> pd.DataFrame:
    """Leave out our own control, unless it is the only one."""
    is_published = stimuli["control"] != "mixed"
    return stimuli[is_published] if is_published.any() else stimuli


def read_table() -> pd.DataFrame:
    return read_csv(PUBLISHED / "table.csv").rename(columns={"accuracy": "published"})


def read_plot(name: str) -> pd.DataFrame:
    return read_csv(PUBLISHED / f"{name}.csv")


def compute_weber_measures() -> pd.DataFrame:
    """Return, by layout, the plot's crossing, and our fit of w to the poster's accuracies."""
    table = read_table().query("ratio != 'all'").rename(columns={"published": "read_off_poster"})
    points = pd.concat([table, read_plot("ratios")])
    fits = {}
    for layout, rows in points.groupby("layout"):
        accuracy = rows.groupby("ratio")["read_off_poster"].mean()
        signal = weber.compute_signals(np.array([*map(parse_ratio, accuracy.index)]))["ratio"]
        fits[layout] = float(weber.fit_curve(signal, accuracy.to_numpy())[0])
    crossings = read_plot("weber")
    return crossings.assign(w_fitted_to_poster=crossings["layout"].map(fits))
