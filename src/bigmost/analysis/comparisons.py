"""Compare models, systems and rules on the same items."""

from itertools import combinations

import pandas as pd

from bigmost.analysis.estimates import estimate_item_paired_difference
from bigmost.analysis.intervals import aggregate_over_seeds
from bigmost.analysis.predictions import CELL_COLUMNS, NO_SETTING, iterate_score_matrices

SCORE_COLUMNS = [*CELL_COLUMNS, "seed", "item", "correct", "answered", "abstained"]
COMPARISON_COLUMNS = ["model", "minus", "setting", "test_set", "items", "difference", "low", "high"]


def append_rules(predictions: pd.DataFrame, rules: list[str]) -> pd.DataFrame:
    """Add each rule as a model. Its column says whether it is correct, where that is known."""
    items = predictions.drop_duplicates(["test_set", "item"])[["test_set", "item", *rules]]
    rows = items.melt(["test_set", "item"], var_name="model", value_name="correct").dropna()
    rows = rows.astype({"correct": bool}).assign(
        setting=NO_SETTING, seed=0, answered=True, abstained=False
    )
    return pd.concat([predictions[SCORE_COLUMNS], rows], ignore_index=True)


def compute_comparisons(scores: pd.DataFrame, rules: list[str]) -> pd.DataFrame:
    """Compare every two answerers, but for two rules, or two models in different settings."""
    rows = []
    for test_set, answers in scores.groupby("test_set", sort=False):
        cells = dict(iterate_score_matrices(answers, ["model", "setting"], shared_axis="item"))
        for first, second in combinations(cells, 2):
            settings = {first[1], second[1]} - {NO_SETTING}
            if len(settings) > 1 or {first[0], second[0]} <= set(rules):
                continue
            estimate = estimate_item_paired_difference(cells[first], cells[second])
            names = {"model": first[0], "minus": second[0], "test_set": test_set}
            names["setting"] = min(settings, default=NO_SETTING)
            rows += [names | estimate.to_columns() | {"difference": estimate.mean}] * bool(
                estimate.items
            )
    return pd.DataFrame(rows, columns=[*COMPARISON_COLUMNS, "interval_over"])


def score_on_same_items(scores: pd.DataFrame, systems: list[str]) -> pd.DataFrame:
    """Return, for each `system`, its accuracy and everyone else's on the items that it answered."""
    item = scores.groupby(["test_set", "item"]).ngroup()
    tables = []
    for system in systems:
        is_own = scores["model"] == system
        is_shared = item.isin(item[is_own & scores["answered"]]) & scores["answered"]
        rows = pd.concat([scores[is_own], scores[is_shared & ~is_own]])
        tables.append(aggregate_over_seeds(rows.assign(system=system), ["system", *CELL_COLUMNS]))
    return pd.concat(tables)
