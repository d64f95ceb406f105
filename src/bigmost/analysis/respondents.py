"""The scores of each person or prompt of a system, and of their group."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.intervals import INTERVAL_COLUMNS, aggregate_over_seeds

GROUP = "(all)"

type Measure = Callable[[pd.DataFrame], dict[str, Any]]
"""Returns a study's own measures of some answered rows."""


def describe_respondents(answers: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Pool each system's test sets. A respondent's coverage is of all the system's items."""
    rows = []
    for _, own in answers.groupby("model", sort=False):
        item_count = own.groupby(["test_set", "item"]).ngroups
        individuals = list(own.groupby("respondent", sort=False))
        for name, each in [(GROUP, own), *(individuals if len(individuals) > 1 else [])]:
            (row,) = aggregate_over_seeds(each, ["model"]).to_dict("records")
            row |= {
                "respondent": name,
                "accuracy": row["mean"],
                "coverage": row["items"] / item_count,
            }
            answered = each[each["answered"]]
            rows.append(
                row
                | (summarise_probabilities(answered) | measure(answered) if len(answered) else {})
            )
    table = pd.DataFrame(rows).drop(columns=["mean", "sd", "n_seeds"])
    first = ["model", "respondent", "accuracy", *INTERVAL_COLUMNS]
    return table[[*first, *table.columns.drop(first)]]


def summarise_probabilities(answered: pd.DataFrame) -> dict[str, float]:
    """The AUC is the mean of the respondents' own, so no one's bias toward "yes" affects it."""
    return {
        "auc": pd.Series([_compute_auc(each) for _, each in answered.groupby("seed")]).mean(),
        "yes_fraction": answered["says_yes"].mean(),
        "answer_mass": answered["answer_mass"].mean() if "answer_mass" in answered else np.nan,
    }


def _compute_auc(answered: pd.DataFrame) -> float:
    is_true = answered["answer"].astype(bool)
    if is_true.all() or not is_true.any():
        return np.nan
    mean_rank = answered["probability"].rank()[is_true].mean()
    return (mean_rank - (is_true.sum() + 1) / 2) / (~is_true).sum()
