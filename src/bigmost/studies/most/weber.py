"""Curves of accuracy against the two counts, and the two Weber measures.

`counts` has axes (cell, 2): the smaller and the larger group. `accuracy` has axes (…, cell).
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bigmost.analysis.claims import CHANCE, MIN_EFFECT
from bigmost.analysis.estimates import estimate_accuracy, estimate_statistic
from bigmost.analysis.predictions import iterate_score_matrices

CRITERION = 0.75
NOISE_GRID = np.geomspace(0.005, 50, 2000)
MAX_LAPSE_RATE = 0.5
MEASURE_COLUMNS = [
    *(f"{measure}{end}" for measure in ("crossing", "w") for end in ("", "_low", "_high")),
    *("lapse_rate", "items", "interval_over", "crossing_note", "w_note"),
]


def compute_signals(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return what accuracy follows under each account: estimating, pairing, and clutter."""
    difference, total = counts[:, 1] - counts[:, 0], counts.sum(axis=1)
    return {
        "ratio": difference / np.hypot(counts[:, 0], counts[:, 1]),
        "difference": difference,
        "difference, with errors in pairing": difference / np.sqrt(total),
        "number of objects": 1 / total,
    }


def split_by_counts(stimuli: pd.DataFrame) -> tuple[np.ndarray, list[np.ndarray]]:
    """Take one model's answered items. Return each pair of counts, and its scores on it."""
    curves = stimuli[stimuli["ratio"] != "all"]
    cells = dict(iterate_score_matrices(curves, ["fewer", "more"], shared_axis="seed"))
    return np.array(list(cells)), list(cells.values())


def compute_accuracies(cells: list[np.ndarray]) -> np.ndarray:
    return np.array([estimate_accuracy(cell).mean for cell in cells])


def find_crossing(counts: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
    """Return the ratio at which accuracy first falls below 75 %, going from easy to hard.

    It is interpolated, never extrapolated: -inf if accuracy stays above, +inf if it starts below.
    """
    ratios, inverse = np.unique(-counts[:, 1] / counts[:, 0], return_inverse=True)
    same_ratio = inverse[:, None] == np.arange(len(ratios))
    curve = accuracy @ (same_ratio / same_ratio.sum(axis=0))
    below = curve < CRITERION
    after = below.argmax(axis=-1)
    before = np.maximum(after - 1, 0)
    high, low = (
        np.take_along_axis(curve, at[..., None], axis=-1)[..., 0] for at in (before, after)
    )
    fraction = (high - CRITERION) / np.where(after > 0, high - low, 1)
    result = -(ratios[before] + fraction * (ratios[after] - ratios[before]))
    return np.where(below.any(axis=-1), np.where(after > 0, result, np.inf), -np.inf)


def fit_curve(signal: np.ndarray, accuracy: np.ndarray) -> tuple[np.ndarray, ...]:
    """Fit λ/2 + (1 − λ)·Φ(signal / noise). Return the noise, λ and the root mean square error."""
    curves, excess = ndtr(signal / NOISE_GRID[:, None]) - CHANCE, accuracy - CHANCE
    products, norms = excess @ curves.T, (curves**2).sum(axis=1)
    scales = np.clip(products / norms, 1 - MAX_LAPSE_RATE, 1)
    best = (scales * (scales * norms - 2 * products)).argmin(axis=-1)
    scale = np.take_along_axis(scales, best[..., None], axis=-1)
    error = np.sqrt(((scale * curves[best] - excess) ** 2).mean(axis=-1))
    return NOISE_GRID[best], 1 - scale[..., 0], error


def compute_measures(stimuli: pd.DataFrame) -> dict[str, Any]:
    """Return one model's crossing and w. One that would mean nothing has a note instead."""
    counts, cells = split_by_counts(stimuli)
    overall = estimate_accuracy(np.hstack(cells))
    row = {"items": overall.items, "interval_over": overall.interval_over}
    if overall.low <= CHANCE + MIN_EFFECT:
        return row | dict.fromkeys(["crossing_note", "w_note"], "not clearly above chance")
    return row | _measure_crossing(counts, cells) | _measure_w(counts, cells)


def _measure_crossing(counts: np.ndarray, cells: list[np.ndarray]) -> dict[str, Any]:
    crossing = estimate_statistic(cells, partial(find_crossing, counts))
    if np.isinf(crossing.mean):
        side = (
            "above 75 % at every ratio" if crossing.mean < 0 else "below 75 % at the easiest ratio"
        )
        return {"crossing_note": side}
    bounds = {"crossing_low": crossing.low, "crossing_high": crossing.high}
    finite = {name: value for name, value in bounds.items() if np.isfinite(value)}
    note = "" if finite == bounds else "its interval extends past the tested ratios"
    return {"crossing": crossing.mean, **finite, "crossing_note": note}


def _measure_w(counts: np.ndarray, cells: list[np.ndarray]) -> dict[str, Any]:
    signal = compute_signals(counts)["ratio"]
    slope = estimate_statistic(cells, lambda accuracy: accuracy @ (signal - signal.mean()))
    if slope.low <= 0:
        return {"w_note": "accuracy does not clearly fall as the ratio nears 1"}
    log_w = estimate_statistic(cells, lambda accuracy: np.log(fit_curve(signal, accuracy)[0]))
    w, low, high = np.exp([log_w.mean, log_w.low, log_w.high])
    if not NOISE_GRID[1] < w < NOISE_GRID[-2]:
        return {"w_note": "the best fit is at the edge of the range searched"}
    lapse_rate = fit_curve(signal, compute_accuracies(cells))[1]
    return {"w": w, "w_low": low, "w_high": high, "lapse_rate": float(lapse_rate)}
