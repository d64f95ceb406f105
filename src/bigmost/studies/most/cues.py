"""Rules that guess which group has more objects without counting them."""

import numpy as np
import pandas as pd

from bigmost.scenes.geometry import compute_areas, compute_extents, compute_perimeters
from bigmost.scenes.records import is_occupied

CUE_COLUMNS = {
    "larger-area": "area_says",
    "longer-contour": "contour_says",
    "larger-hull": "hull_says",
    "largest-object": "largest_says",
    "smallest-object": "smallest_says",
}
"""By rule, the column of the examples that has its answer."""
HULL_DIRECTIONS = np.arange(64) / 64


def add_cue_results(items: pd.DataFrame) -> pd.DataFrame:
    """Add a column for each rule that has answers: whether it is correct."""
    columns = {rule: column for rule, column in CUE_COLUMNS.items() if column in items}
    return items.assign(**{rule: items[c] == items["answer"] for rule, c in columns.items()})


def measure_cues(
    scenes: np.ndarray, group: np.ndarray, group_areas: np.ndarray
) -> dict[str, np.ndarray]:
    """Return, by column, a measure with axes (scene, group). A rule picks the greater group."""
    members = is_occupied(scenes)[:, None] & (
        group == np.arange(2)[:, None]
    )  # (scene, group, slot)
    areas = compute_areas(scenes)[:, None]
    perimeters = compute_perimeters(scenes["shape"], scenes["half_width"], scenes["half_height"])
    measures = (
        group_areas,
        (perimeters[:, None] * members).sum(axis=2),
        compute_hull_areas(scenes, group),
        np.where(members, areas, 0).max(axis=2),
        -np.where(members, areas, np.inf).min(axis=2),
    )
    return dict(zip(CUE_COLUMNS.values(), measures, strict=True))


def compute_hull_areas(scenes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Return, with axes (scene, group), the area of a 64-gon around each group's convex hull."""
    angles, step = 2 * np.pi * HULL_DIRECTIONS, 2 * np.pi / len(HULL_DIRECTIONS)
    centres = scenes["x"][..., None] * np.cos(angles) + scenes["y"][..., None] * np.sin(angles)
    support = compute_extents(scenes, HULL_DIRECTIONS) + centres
    support[~is_occupied(scenes)] = -np.inf
    support = np.stack([support[:, group == each].max(axis=1) for each in (0, 1)], axis=1)
    neighbours = np.roll(support, 1, axis=2) + np.roll(support, -1, axis=2)
    sides = (neighbours - 2 * np.cos(step) * support) / np.sin(step)
    return (support * sides).sum(axis=2) / 2
