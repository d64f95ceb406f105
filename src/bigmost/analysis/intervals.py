"""Tables of accuracies and of their differences, each with its item count and interval."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from bigmost.analysis.estimates import (
    compute_wilson_interval,
    estimate_accuracy,
    estimate_difference,
)
from bigmost.analysis.predictions import iterate_score_matrices

ESTIMATE_COLUMNS = ["low", "high", "items", "interval_over"]
INTERVAL_COLUMNS = [*ESTIMATE_COLUMNS, "coverage", "abstentions"]
"""They follow every accuracy. `coverage` is the fraction of the items that have an answer."""


def aggregate_over_seeds(
    predictions: pd.DataFrame, by: list[str], value: str = "correct"
) -> pd.DataFrame:
    """Return the `mean` and `sd` of the seeds' averages, with the interval of that mean."""
    abstained = (
        predictions[predictions["abstained"]] if "abstained" in predictions else predictions[:0]
    )
    abstentions = Counter(abstained[by].itertuples(index=False, name=None))
    rows = []
    for key, scores in iterate_score_matrices(predictions, by, value):
        estimate, answered = estimate_accuracy(scores), scores[~np.isnan(scores).all(axis=1)]
        if estimate.items or abstentions[key]:
            sd = np.nanmean(answered, axis=1).std(ddof=1) if len(answered) > 1 else np.nan
            extent = {"coverage": estimate.items / scores.shape[1], "abstentions": abstentions[key]}
            rows.append(dict(zip(by, key, strict=True), sd=sd, **estimate.to_columns(), **extent))
    table = pd.DataFrame(rows, columns=[*by, "mean", "sd", "n_seeds", *INTERVAL_COLUMNS])
    # Without rows, the columns would have dtype object, and pass it on to other tables.
    numbers = dict.fromkeys(["mean", "sd", "low", "high", "coverage"], float)
    counts = dict.fromkeys(["n_seeds", "items", "abstentions"], int)
    return table.astype(dict(predictions.dtypes[by]) | numbers | counts)


def aggregate_rules(items: pd.DataFrame, rules: list[str]) -> pd.DataFrame:
    """Return each rule's accuracy on each test set. Its column says whether it is correct."""
    items = items.drop_duplicates(["test_set", "item"])
    results = items.melt(["test_set", "item"], rules, var_name="rule").assign(seed=0)
    return aggregate_over_seeds(results, ["rule", "test_set"], "value")


def compute_differences(predictions: pd.DataFrame) -> pd.DataFrame:
    """Compare one model between every two settings, on the same items and seeds."""
    cells = dict(iterate_score_matrices(predictions, ["setting", "test_set"]))
    rows = [
        {"setting": later[0], "minus": earlier[0], "test_set": later[1]}
        | estimate_difference(cells[later], cells[earlier]).to_columns()
        for earlier, later in combinations(cells, 2)
        if earlier[1] == later[1]
    ]
    table = pd.DataFrame(rows, columns=["setting", "minus", "test_set", "mean", *ESTIMATE_COLUMNS])
    return table.rename(columns={"mean": "difference"})


def add_validation_interval(runs: pd.DataFrame, item_counts: pd.Series) -> pd.DataFrame:
    """Add the interval of each single run's `validation_accuracy`."""
    low, high = compute_wilson_interval(runs["validation_accuracy"], item_counts)
    return runs.assign(low=low, high=high, items=item_counts, interval_over="items alone")


def move_intervals_last(table: pd.DataFrame) -> pd.DataFrame:
    return table[[*table.columns.drop(INTERVAL_COLUMNS), *INTERVAL_COLUMNS]]
