"""The truth conditions of a positive adjective, and the constraints on a sentence's target."""

import numpy as np

from bigmost.scenes.records import is_occupied
from bigmost.studies.size.measures import MEASURES, Measure, has_extreme_level
from bigmost.studies.size.world import TestSet, World


def find_reference_sets(scenes: np.ndarray, by_shape: np.ndarray | bool) -> np.ndarray:
    """Return, with axes (scene, object, other), the others that each object is compared with.

    Args:
        by_shape: For all scenes or for each, whether only objects of the same shape count.
    """
    same_shape = scenes["shape"][:, :, None] == scenes["shape"][:, None]
    return is_occupied(scenes)[:, None] & (same_shape | ~np.reshape(by_shape, (-1, 1, 1)))


def compute_depths(
    scenes: np.ndarray, by_shape: np.ndarray | bool, measure: Measure = MEASURES["area"]
) -> np.ndarray:
    """Return how far down its reference set's range of the measure each object lies.

    The largest has depth 0 and the smallest 1. It is NaN where all values are equal.
    """
    value, members = measure(scenes), find_reference_sets(scenes, by_shape)
    largest = np.where(members, value[:, None], -np.inf).max(axis=2)
    smallest = np.where(members, value[:, None], np.inf).min(axis=2)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (largest - value) / (largest - smallest)


def is_big(depth: np.ndarray, k: np.ndarray | float) -> np.ndarray:
    """A value is strictly above max − k·(max − min) if and only if its depth is below k."""
    return depth < k


def find_possible_targets(
    scenes: np.ndarray, source: TestSet, world: World, measure: str = "area"
) -> np.ndarray:
    """Return, with axes (scene, slot), the objects that a sentence of this task may name."""
    by_shape = source.task != "POS"
    depth, value = compute_depths(scenes, by_shape, MEASURES[measure]), MEASURES[measure](scenes)
    same_colour = scenes["colour"][:, :, None] == scenes["colour"][:, None]
    allowed = (
        is_occupied(scenes)
        & ((find_reference_sets(scenes, True) & same_colour).sum(axis=2) == 1)
        & ~has_extreme_level(scenes, measure, world.radii)
        & np.isfinite(depth)
    )
    if source.task == "SUP1":
        untied = (value[:, :, None] == value[:, None]).sum(axis=2) == 1
        allowed &= untied & ~_is_between(depth)
    if source.task == "SET+POS":
        allowed &= find_reference_sets(scenes, True).sum(axis=2) >= 3
        allowed &= _is_between(compute_depths(scenes, False, MEASURES[measure]))
    if source.hard:
        allowed &= _is_between(depth)
    return allowed


def _is_between(depth: np.ndarray) -> np.ndarray:
    return (depth > 0) & (depth < 1)
