"""Intervals, by simulation of seeds and items with a known mean."""

import numpy as np
import pytest

from bigmost.analysis.cross_validation import cross_validate
from bigmost.analysis.estimates import (
    estimate_accuracy,
    estimate_difference,
    estimate_item_paired_difference,
    estimate_statistic,
)

TRIAL_COUNT = 1500


def simulate_scores(rng, mean, seed_count, seed_sd, difficulty):
    """An item is answered correctly if its difficulty, which seeds half share, is low enough."""
    shape = seed_count, len(difficulty)
    difficulty = np.where(rng.random(shape) < 0.5, difficulty, rng.random(shape))
    return (difficulty < rng.normal(mean, seed_sd, (seed_count, 1))).astype(float)


def measure_coverage(kind, seed_count, seed_sd):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(TRIAL_COUNT):
        difficulty = rng.random(1000)
        scores = simulate_scores(rng, 0.75, seed_count, seed_sd, difficulty)
        if kind == "accuracy":
            estimate, truth = estimate_accuracy(scores), 0.75
        elif kind == "difference":
            baseline = simulate_scores(rng, 0.65, seed_count, seed_sd, difficulty)
            estimate, truth = estimate_difference(scores, baseline), 0.1
        elif kind == "other seeds":
            baseline = simulate_scores(rng, 0.65, 3, seed_sd, difficulty)
            estimate, truth = estimate_item_paired_difference(scores, baseline), 0.1
        elif kind == "other items":
            scores[rng.random(scores.shape) < 0.9] = np.nan
            estimate, truth = estimate_accuracy(scores), 0.75
        else:
            baseline = simulate_scores(rng, 0.6, seed_count, seed_sd, rng.random(1000))
            estimate = estimate_statistic([scores, baseline], lambda a: np.log(a[:, 0] / a[:, 1]))
            truth = np.log(0.75 / 0.6)
        covered += estimate.low <= truth <= estimate.high
    return covered / TRIAL_COUNT


@pytest.mark.parametrize("kind", ["accuracy", "difference", "statistic"])
@pytest.mark.parametrize("seed_count", [2, 3, 10])
def test_intervals_cover_the_truth_with_few_seeds(kind, seed_count):
    assert 0.93 <= measure_coverage(kind, seed_count, seed_sd=0.07) <= 0.98


@pytest.mark.parametrize("kind", ["other seeds", "other items"])
@pytest.mark.parametrize("seed_count", [3, 10])
def test_intervals_hold_for_unpaired_seeds_and_for_missing_answers(kind, seed_count):
    assert 0.93 <= measure_coverage(kind, seed_count, seed_sd=0.07) <= 0.995


@pytest.mark.parametrize(("seed_count", "seed_sd"), [(1, 0), (2, 0), (3, 0.02), (10, 0)])
def test_intervals_do_not_undercover_when_seeds_barely_differ(seed_count, seed_sd):
    assert measure_coverage("accuracy", seed_count, seed_sd) >= 0.93


@pytest.mark.parametrize(("correct", "bounds"), [(8, (0.4902, 0.9433)), (10, (0.7225, 1))])
def test_one_seed_gives_wilsons_interval_over_items_alone(correct, bounds):
    estimate = estimate_accuracy((np.arange(10) < correct)[None].astype(float))
    assert (estimate.low, estimate.high) == pytest.approx(bounds, abs=1e-4)
    assert (estimate.items, estimate.interval_over) == (10, "items alone")


def test_a_fitted_rule_finds_nothing_in_random_labels():
    rng = np.random.default_rng(0)
    is_correct = [rng.random((50, 40)) < 0.5 for _ in range(100)]
    assert np.mean([each.mean(axis=1).max() for each in is_correct]) > 0.65
    assert np.mean([*map(cross_validate, is_correct)]) == pytest.approx(0.5, abs=0.03)
