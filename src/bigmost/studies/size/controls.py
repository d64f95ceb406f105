"""Control analyses that the paper lacks: model-free rules and fitted strategies."""

from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.claims import MIN_EFFECT
from bigmost.analysis.cross_validation import cross_validate
from bigmost.analysis.estimates import estimate_accuracy, estimate_difference
from bigmost.analysis.intervals import INTERVAL_COLUMNS, aggregate_over_seeds, aggregate_rules
from bigmost.analysis.predictions import CELL_COLUMNS, NO_SETTING, RUN_COLUMNS
from bigmost.studies.size.rules import list_rules
from bigmost.studies.size.sentences import has_positive_adjective
from bigmost.studies.size.truth import is_big
from bigmost.studies.size.world import RULES

TRAINED_CONTROLS = ("text-only", "image-only")
K_GRID = np.arange(1, 200) / 200
DISTANCE_EDGES = [-np.inf, -0.5, -0.3, -0.2, -0.1, 0, 0.1, 0.2, np.inf]
STRATEGY_COLUMNS = [
    *("fitted_k", "agreement", "shortcut_wrong_items", "sides_with_shortcut", "items"),
    *(f"{name}_{end}" for name in ("agreement", "sides_with_shortcut") for end in ("low", "high")),
    "fitted_k_note",
]


def compute_controls(predictions: pd.DataFrame, rule_results: pd.DataFrame) -> pd.DataFrame:
    trained = aggregate_over_seeds(
        predictions[predictions["model"].isin(TRAINED_CONTROLS)], CELL_COLUMNS
    ).rename(columns={"model": "rule"})
    table = pd.concat([aggregate_rules(rule_results, list_rules(rule_results)), trained])
    table = table.rename(columns={"mean": "accuracy"})
    return table[["rule", "test_set", "accuracy", "setting", *INTERVAL_COLUMNS]]


def fit_strategies(rule_results: pd.DataFrame) -> pd.DataFrame:
    """Fit k to each run's answers, and measure how often they follow the shortcut rule.

    The shortcut, "big means the largest of its shape", is the threshold rule as k nears 0.
    """
    columns = [*RUN_COLUMNS, "test_set"]
    rows = [
        dict(zip(columns, run, strict=True)) | measure_strategy(items)
        for run, items in rule_results.groupby(columns, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*columns, *STRATEGY_COLUMNS])


def measure_strategy(items: pd.DataFrame) -> dict[str, Any]:
    """Take answered items with their `depth`, and the rules' results where they are known."""
    items = items[items["depth"].notna()]
    return _fit_k(items) | _compare_with_shortcut(items) if len(items) else {}


def measure_respondent(items: pd.DataFrame) -> dict[str, Any]:
    strategy = measure_strategy(items)
    return {name: strategy.get(name) for name in ("fitted_k", "fitted_k_note")}


def _fit_k(items: pd.DataFrame) -> dict[str, Any]:
    judged_big = has_positive_adjective(items) == items["says_yes"].to_numpy()
    agrees = is_big(items["depth"].to_numpy(), K_GRID[:, None]) == judged_big
    held_out = cross_validate(agrees)[None].astype(float)
    row = _describe_fraction("agreement", held_out) | {"items": len(items)}
    constant = judged_big == (judged_big.mean() > 0.5)
    if estimate_difference(held_out, constant).low <= MIN_EFFECT:
        return row | {"fitted_k_note": "no threshold predicts the answers better than a constant"}
    totals = agrees.sum(axis=1)
    return row | {"fitted_k": np.median(K_GRID[totals == totals.max()])}


def _compare_with_shortcut(items: pd.DataFrame) -> dict[str, Any]:
    is_wrong = ~items.loc[items["largest-of-shape"].eq(False), "correct"].to_numpy()[None]
    fraction = _describe_fraction("sides_with_shortcut", is_wrong) if is_wrong.size else {}
    return {"shortcut_wrong_items": is_wrong.size} | fraction


def _describe_fraction(name: str, scores: np.ndarray) -> dict[str, Any]:
    estimate = estimate_accuracy(scores)
    return {name: estimate.mean, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def score_by_distance(rule_results: pd.DataFrame) -> pd.DataFrame:
    """Return accuracy against the target's relative distance above the threshold.

    The answerers are one model's settings, and any systems.
    """
    graded = rule_results[rule_results["k"].notna()]
    graded = graded.assign(
        setting=graded["setting"].mask(graded["setting"] == NO_SETTING, graded["model"])
    )
    distance = graded["k"] - graded["depth"]
    bins = np.digitize(distance, DISTANCE_EDGES, right=True)
    graded = graded.assign(distance=distance.groupby([graded["test_set"], bins]).transform("mean"))
    items = graded.drop_duplicates(["test_set", "item"])
    rules = [
        items.assign(setting=rule, correct=items[rule], answered=True, abstained=False)
        for rule in RULES[:2]
    ]
    both = pd.concat([graded, *rules]).rename(columns={"setting": "answerer"})
    columns = ["answerer", "test_set", "distance"]
    table = aggregate_over_seeds(both, columns).rename(columns={"mean": "accuracy"})
    table = table[[*columns, "accuracy", *INTERVAL_COLUMNS]]
    return table.sort_values(["test_set", "answerer", "distance"])
