"""Estimates with 95 % intervals that hold for few seeds. Scores have axes (seed, item).

A person or a prompt counts as a seed. An item that it did not answer has the score NaN.

The uncertainty from items is Wilson's interval, and that from seeds is Student's. Their margins
are added in quadrature (Zou and Donner's MOVER). With one seed, only the first can be measured.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from bigmost.base.seeding import create_rng

QUANTILE = 0.975
Z = ndtri(QUANTILE)
DRAW_COUNT = 1000


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    items: int
    n_seeds: int

    @property
    def interval_over(self) -> str:
        return "seeds and items" if self.n_seeds > 1 else "items alone"

    def to_columns(self) -> dict[str, Any]:
        return vars(self) | {"interval_over": self.interval_over}


def estimate_accuracy(scores: np.ndarray) -> Estimate:
    """Estimate the mean of scores from 0 to 1, over new seeds and new items."""
    scores = _drop_unanswered(scores)
    if not scores.size:
        return Estimate(np.nan, np.nan, np.nan, 0, 0)
    by_seed = np.nanmean(scores, axis=1)
    mean, low, high = _combine_margins(
        by_seed.mean(),
        _count_effective_items(scores),
        _compute_item_variance(scores),
        compute_student_margin(by_seed),
    )
    return Estimate(mean, low, high, scores.shape[1], len(scores))


def estimate_difference(scores: np.ndarray, baseline: np.ndarray) -> Estimate:
    """Estimate the mean of `scores - baseline`, paired by seed and by item."""
    scaled = estimate_accuracy((scores - baseline + 1) / 2)
    mean, low, high = 2 * np.array([scaled.mean, scaled.low, scaled.high]) - 1
    return Estimate(mean, low, high, scaled.items, scaled.n_seeds)


def estimate_item_paired_difference(scores: np.ndarray, baseline: np.ndarray) -> Estimate:
    """Compare two answerers with unrelated seeds, on the items that both answered."""
    is_shared = ~(np.isnan(scores).all(axis=0) | np.isnan(baseline).all(axis=0))
    if not is_shared.any():
        return Estimate(np.nan, np.nan, np.nan, 0, 0)
    both = [_drop_unanswered(each[:, is_shared]) for each in (scores, baseline)]
    by_seed, by_item = ([np.nanmean(each, axis=axis) for each in both] for axis in (1, 0))
    covariance = (by_item[0] * by_item[1]).mean() - by_item[0].mean() * by_item[1].mean()
    variance = max(sum(map(_compute_item_variance, both)) - 2 * covariance, 0)
    scaled = _combine_margins(
        (by_seed[0].mean() - by_seed[1].mean() + 1) / 2,
        min(map(_count_effective_items, both)),
        variance / 4,
        np.hypot(*map(compute_student_margin, by_seed)) / 2,
    )
    mean, low, high = 2 * np.array(scaled) - 1
    return Estimate(mean, low, high, is_shared.sum(), max(map(len, both)))


def estimate_statistic(
    cells: Sequence[np.ndarray], statistic: Callable[[np.ndarray], np.ndarray]
) -> Estimate:
    """Estimate a function of the accuracies of `cells`, which share their seeds and no items.

    `statistic` takes axes (draw, cell). A bound is not finite if too many of its values are not.
    """
    by_seed = np.ma.stack([np.ma.masked_invalid(cell).mean(axis=1) for cell in cells], axis=1)
    by_seed = by_seed[by_seed.count(axis=1) > 0]
    accuracies, seed_count = by_seed.mean(axis=0).filled(np.nan), len(by_seed)
    cells = [*map(_drop_unanswered, cells)]
    counts = np.array([*map(_count_effective_items, cells)])
    lows, highs = compute_wilson_interval(
        accuracies, counts, np.array([*map(_compute_item_variance, cells)])
    )
    deviations = (highs - lows) / (2 * Z)
    draws = create_rng(0, "items").normal(accuracies, deviations, (DRAW_COUNT, len(cells)))
    (value,) = statistic(accuracies[None])
    low, high = np.quantile(statistic(draws), [1 - QUANTILE, QUANTILE], method="nearest")
    # The accuracies without each seed. The jackknife's pseudo-values stand for seeds' own values.
    others = accuracies - (by_seed - accuracies).filled(0) / np.maximum(
        1, by_seed.count(axis=0) - 1
    )
    with np.errstate(invalid="ignore"):
        margin = compute_student_margin((seed_count - 1) * statistic(others))
        below, above = np.hypot(np.maximum([value - low, high - value], 0), margin)
        item_count = sum(cell.shape[1] for cell in cells)
        return Estimate(value, value - below, value + above, item_count, seed_count)


def _combine_margins(
    mean: float, item_count: float, item_variance: float, seed_margin: float
) -> tuple[float, float, float]:
    low, high = compute_wilson_interval(mean, item_count, item_variance)
    below, above = np.hypot([mean - low, high - mean], seed_margin)
    return mean, max(mean - below, 0), min(mean + above, 1)


def compute_wilson_interval(mean: Any, count: Any, variance: Any = None) -> tuple[Any, Any]:
    """`variance` is that of one item's score; by default, that of a right or wrong answer."""
    variance = mean * (1 - mean) if variance is None else variance
    prior = Z**2 / count
    centre, margin = mean + prior / 2, np.sqrt(prior * variance + prior**2 / 4)
    return (centre - margin) / (1 + prior), (centre + margin) / (1 + prior)


def _drop_unanswered(scores: np.ndarray) -> np.ndarray:
    answered = ~np.isnan(scores)
    return scores if answered.all() else scores[answered.any(axis=1)][:, answered.any(axis=0)]


def _count_effective_items(scores: np.ndarray) -> float:
    """This is the number of items, if every seed answers all of them."""
    answered = ~np.isnan(scores)
    weights = (answered / answered.sum(axis=1, keepdims=True)).mean(axis=0)
    return 1 / (weights**2).sum()


def _compute_item_variance(scores: np.ndarray) -> float:
    """Return the variance that seeds share. The rest shows in the spread of their means."""
    if len(scores) == 1:
        return scores.var()
    centred = np.nan_to_num(scores - np.nanmean(scores, axis=1, keepdims=True))
    counts = (~np.isnan(scores)).sum(axis=0)
    products = (centred.sum(axis=0) ** 2).sum() - (centred**2).sum()
    return max(products, 0) / max((counts * (counts - 1)).sum(), 1)


def compute_student_margin(values: np.ndarray) -> float:
    if len(values) == 1:
        return 0
    return stdtrit(len(values) - 1, QUANTILE) * values.std(ddof=1) / np.sqrt(len(values))
