"""Position objects on the canvas, vectorised over scenes.

Two objects are disjoint if their projections on one of 16 axes are. That test accepts no overlap.
It is exact for axis-aligned polygons, and errs by at most 0.5 % of a radius between circles.
"""

import numpy as np

from bigmost.scenes.geometry import compute_extents, compute_signed_distance
from bigmost.scenes.records import is_occupied

AXIS_COUNT = 16
DIRECTIONS = np.arange(2 * AXIS_COUNT) / (2 * AXIS_COUNT)
RIGHT, DOWN, LEFT, UP = np.arange(4) * AXIS_COUNT // 2
AXIS_X = np.cos(2 * np.pi * DIRECTIONS[:AXIS_COUNT]).astype(np.float32)
AXIS_Y = np.sin(2 * np.pi * DIRECTIONS[:AXIS_COUNT]).astype(np.float32)
MAX_ATTEMPTS = 200
PAIR_DIRECTIONS = 12
OVERLAP_SAMPLES = (np.arange(8, dtype=np.float32) + 0.5) / 4 - 1


def place_objects(
    scenes: np.ndarray,
    rng: np.random.Generator,
    *,
    max_attempts: int = MAX_ATTEMPTS,
    overlap: float = 0,
    gap: float = 0,
    columns: np.ndarray | None = None,
    concentration: np.ndarray | None = None,
    in_pairs: bool = False,
) -> np.ndarray:
    """Give objects uniform positions slot by slot, in place, and return which scenes succeeded.

    Args:
        max_attempts: Positions sampled for an object before its scene fails. 1 is equivalent to
            rejection sampling of whole scenes.
        overlap: The largest fraction of an object that another may cover.
        gap: The minimum distance between two objects.
        columns: Axes (scene, slot, 2): the range of x that each object must stay within.
        concentration: Axes (scene, slot). Positions follow a symmetric beta distribution with this
            parameter, which favours the middle above 1 and the edges below 1.
        in_pairs: Slots 0 and 1, 2 and 3, … keep the offset between their present positions and
            stay each other's nearest neighbours.
    """
    extent = compute_extents(scenes, DIRECTIONS)
    columns = np.broadcast_to([0, 1] if columns is None else columns, (*scenes.shape, 2))
    start = scenes.copy()
    # The shifts from the start position that keep each object inside.
    low = np.stack([columns[..., 0] + extent[..., LEFT] - start["x"], extent[..., UP] - start["y"]])
    high = np.stack(
        [columns[..., 1] - extent[..., RIGHT] - start["x"], 1 - extent[..., DOWN] - start["y"]]
    )
    low[:, ~is_occupied(scenes)], high[:, ~is_occupied(scenes)] = -np.inf, np.inf
    clearance = _compute_partner_distances(scenes) if in_pairs else None
    width = 2 if in_pairs else 1

    succeeded = np.ones(len(scenes), dtype=bool)
    for first in range(0, scenes.shape[1], width):
        unit = slice(first, first + width)
        pending = np.flatnonzero(succeeded & is_occupied(scenes[:, first]))
        for _ in range(max_attempts):
            if not len(pending):
                break
            lower, upper = low[:, pending, unit].max(axis=2), high[:, pending, unit].min(axis=2)
            if concentration is None:
                fraction = rng.random(lower.shape)
            else:
                alpha = concentration[pending, first]
                fraction = rng.beta(alpha, alpha, lower.shape)
            shift = lower + fraction * (upper - lower)
            scenes["x"][pending, unit] = start["x"][pending, unit] + shift[0, :, None]
            scenes["y"][pending, unit] = start["y"][pending, unit] + shift[1, :, None]
            new, old = scenes[pending, unit], scenes[pending, :first]
            overlaps = _find_overlaps(
                new, extent[pending, unit] + gap, old, extent[pending, :first], overlap
            )
            if clearance is not None:
                min_distance = np.maximum(
                    clearance[pending, unit, None], clearance[pending, None, :first]
                )
                overlaps |= _compute_distances(new[:, :, None], old[:, None]) <= min_distance
            overlaps &= is_occupied(new)[:, :, None] & is_occupied(old)[:, None]
            pending = pending[overlaps.any(axis=(1, 2)) | (lower > upper).any(axis=0)]
        succeeded[pending] = False
    return succeeded


def pair_objects(scenes: np.ndarray, rng: np.random.Generator, gap: float) -> None:
    """Move each odd slot to lie `gap` from the slot before it, in place.

    Of a few random directions it takes the closest, so long objects tend to lie side by side.
    """
    first, second = scenes[:, 0::2], scenes[:, 1::2]
    distances = compute_extents(first, DIRECTIONS) + gap + compute_extents(second, DIRECTIONS + 0.5)
    distances[rng.random(distances.shape).argsort(axis=2) >= PAIR_DIRECTIONS] = np.inf
    distance, angle = distances.min(axis=2), 2 * np.pi * DIRECTIONS[distances.argmin(axis=2)]
    second["x"] = first["x"] + distance * np.cos(angle)
    second["y"] = first["y"] + distance * np.sin(angle)


def find_overlapping_pairs(scenes: np.ndarray) -> np.ndarray:
    """Return, with axes (scene, slot, slot), which two distinct objects overlap."""
    extent = compute_extents(scenes, DIRECTIONS)
    both = is_occupied(scenes)[:, :, None] & is_occupied(scenes)[:, None]
    return (
        _find_overlaps(scenes, extent, scenes, extent, 0)
        & both
        & ~np.eye(scenes.shape[1], dtype=bool)
    )


def _compute_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.hypot(a["x"] - b["x"], a["y"] - b["y"])


def _compute_partner_distances(scenes: np.ndarray) -> np.ndarray:
    first, second = scenes[:, 0::2], scenes[:, 1::2]
    return np.repeat(_compute_distances(first, second) * is_occupied(second), 2, axis=1)


def _project_onto_axes(objects: np.ndarray, extent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = objects["x"][..., None] * AXIS_X + objects["y"][..., None] * AXIS_Y
    return middle - extent[..., AXIS_COUNT:], middle + extent[..., :AXIS_COUNT]


def _find_overlaps(
    new: np.ndarray, new_extent: np.ndarray, old: np.ndarray, old_extent: np.ndarray, overlap: float
) -> np.ndarray:
    """Return, with axes (scene, new slot, old slot), which objects overlap by too much."""
    new_low, new_high = _project_onto_axes(new[:, :, None], new_extent[:, :, None])
    old_low, old_high = _project_onto_axes(old[:, None], old_extent[:, None])
    overlaps = np.asarray(((new_low < old_high) & (old_low < new_high)).all(axis=3))
    if overlap:
        scene, i, j = np.nonzero(overlaps)
        a, b = new[scene, i], old[scene, j]
        overlaps[scene, i, j] = (
            np.maximum(_estimate_covered_fraction(a, b), _estimate_covered_fraction(b, a)) > overlap
        )
    return overlaps


def _estimate_covered_fraction(objects: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Estimate, from a grid of points, the fraction of each object that lies inside the other."""
    each = objects[:, None, None]
    u, v = each["half_width"] * OVERLAP_SAMPLES, each["half_height"] * OVERLAP_SAMPLES[:, None]
    cos, sin = np.cos(2 * np.pi * each["rotation"]), np.sin(2 * np.pi * each["rotation"])
    x, y = each["x"] + cos * u - sin * v, each["y"] + sin * u + cos * v
    inside = compute_signed_distance(objects, x, y) < 0
    return (inside & (compute_signed_distance(others, x, y) < 0)).sum(axis=(1, 2)) / inside.sum(
        axis=(1, 2)
    )
