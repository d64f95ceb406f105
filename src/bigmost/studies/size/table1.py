"""Table 1: the reference model's accuracy in each setting, beside the published one."""

from pathlib import Path

import pandas as pd

from bigmost.analysis.intervals import aggregate_over_seeds, move_intervals_last
from bigmost.analysis.results import Outputs, Results
from bigmost.analysis.tables import (
    Bold,
    GroupedHeader,
    format_mean_and_sd,
    get_display_name,
    render_table,
)
from bigmost.base.tabular import read_csv
from bigmost.studies.size.sentences import get_measure

PUBLISHED = Path(__file__).parent / "published"
REFERENCE_SETTING = "16K"
"""It has twice the data, so it is shown but does not compete for the bold."""


def compute_tables(results: Results, percents: dict[str, float], note: str) -> Outputs:
    table = compute_table(results.predictions, percents)
    caption = format_caption(table, results.predictions["model"].iloc[0], note)
    texts = render_table("table1", caption, format_table_rows(table), "tab:size", "Table 1.")
    return {"table1.csv": table, "figure2.csv": table, **texts}


def read_published(name: str, predictions: pd.DataFrame) -> pd.DataFrame:
    """Return a published table, with no rows if `predictions` are about another measure."""
    table = read_csv(PUBLISHED / f"{name}.csv")
    return table if get_measure(predictions) == "area" else table[:0]


def compute_table(predictions: pd.DataFrame, percents: dict[str, float]) -> pd.DataFrame:
    published = read_published("table1", predictions).drop(columns="unexpected_percent")
    published = published.rename(columns={"mean": "published_mean", "sd": "published_sd"})
    table = aggregate_over_seeds(predictions, ["setting", "test_set"]).merge(published, how="left")
    return move_intervals_last(table.assign(unexpected_percent=table["setting"].map(percents)))


def format_caption(table: pd.DataFrame, model: str, note: str) -> str:
    seeds = table["n_seeds"].max()
    measure = f"mean ± sd over {seeds} seeds" if seeds > 1 else "one seed"
    return (
        f"{get_display_name(model)}'s accuracy, {measure}, with the best of each column "
        f"(16K aside) in bold. table1.csv has the item counts and 95 % intervals.\n"
        + note
        + " Published: Pezzelle and Fernández (2019)." * bool(table["published_mean"].count())
    )


def format_table_rows(table: pd.DataFrame) -> list[list[str]]:
    settings = table.drop_duplicates("setting")
    columns = [
        ["setting", *settings["setting"]],
        ["unexpected", *(f"{percent:g}%" for percent in settings["unexpected_percent"])],
    ]
    has_published = table["published_mean"].notna().any()
    for test_set, scores in table.groupby("test_set", sort=False):
        prefixes = {
            GroupedHeader(test_set, "bigmost"): "",
            GroupedHeader(test_set, "published"): "published_",
        }
        for title, prefix in (prefixes if has_published else {test_set: ""}).items():
            means, sds = scores[f"{prefix}mean"], scores[f"{prefix}sd"]
            competing = means.where(scores["setting"] != REFERENCE_SETTING)
            texts = map(format_mean_and_sd, means, sds, strict=True)
            cells = zip(texts, competing == competing.max(), strict=True)
            columns.append([title, *(Bold(text) if best else text for text, best in cells)])
    return [list(row) for row in zip(*columns, strict=True)]
