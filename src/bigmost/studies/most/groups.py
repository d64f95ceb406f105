"""Choose the shapes and sizes of a stimulus's two groups, of which group 0 has fewer objects."""

from itertools import product

import numpy as np

from bigmost.base.errors import InputError
from bigmost.scenes.geometry import FILL_FRACTIONS, compute_areas, compute_perimeters
from bigmost.scenes.records import create_empty_scenes, encode_shapes
from bigmost.studies.most.objects import ASPECTS, sample_object_attributes
from bigmost.studies.most.world import World

MEAN_AREA_RANGE = (0.009, 0.013)
"""A scene's mean object area, as far as the range of widths and the canvas allow."""
JITTER = 0.12
MAX_AREA_FACTOR = (1 + JITTER) / (1 - JITTER) * 1.03
"""The maximum ratio between an object's area and the mean area of its group."""
CONTOUR_MARGIN = 1.05
"""Under `mixed`, the minimum ratio between the groups' total contours."""
SIDE = 64
"""Areas are equated in the pixels of an image of this size."""
GAP = 2.5 / SIDE
"""The minimum distance between objects, at which their anti-aliased edges stay a pixel apart."""
MAX_GROUP_FOOTPRINT = 0.23
"""The fraction of the canvas that a group with its gaps can take, and fit in every layout."""
EXCESS_TOLERANCE = 1.2
"""If no pair of shapes meets every limit on size, those this near the best pair are used."""


def sample_shapes_and_areas(
    world: World,
    control: str,
    counts: np.ndarray,
    by_shape: np.ndarray,
    is_congruent: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's shape and mean object area, with axes (item, group).

    Args:
        is_congruent: Under `mixed`, group 1 has the larger objects.
    """
    codes = encode_shapes(world.shapes)
    pairs = np.array(list(product(codes, codes)))
    contours = _compute_unit_contours(pairs)
    # With axes (item, pair), the ratio of the two groups' linear object sizes.
    ratio = np.repeat(counts[:, 1:] / counts[:, :1], len(pairs), axis=1)
    spread = {
        "size": np.ones_like(ratio),
        "area": np.sqrt(ratio),
        "mixed": ratio * contours.max(axis=1) / contours.min(axis=1) * CONTOUR_MARGIN,
    }[control]

    # Either shape must be able to take either role, or it would tell which group is larger.
    fill, (min_width, max_width) = FILL_FRACTIONS[pairs], world.widths
    low = (fill * min_width**2 / ASPECTS[pairs, 0]).max(axis=1) * MAX_AREA_FACTOR * spread
    high = (fill * max_width**2 / ASPECTS[pairs, 1]).min(axis=1) / MAX_AREA_FACTOR / spread
    usable = (pairs[:, 0] != pairs[:, 1]) == by_shape[:, None]
    if control != "mixed":  # whose contours may need more than the training range of widths
        usable &= low <= high
    if not usable.any(axis=1).all():
        fewer, more = counts[~usable.any(axis=1)][0]
        raise InputError(
            f"most.scenes.widths {list(world.widths)} are too small a range to equate the areas "
            f"of two groups at {fewer}:{more}; widen them, or use a ratio nearer to 1"
        )
    max_area = _compute_max_fitting_area(counts[:, 1:], contours.max(axis=1))
    max_middle = max_area / spread if control == "mixed" else max_area * spread
    excess = np.where(usable, low / np.minimum(high, max_middle), np.inf)
    high = np.minimum(np.maximum(high, np.sqrt(low * high)), max_middle)
    min_excess = excess.min(axis=1, keepdims=True)
    usable = excess <= np.where(min_excess > 1, EXCESS_TOLERANCE * min_excess, 1)

    selected = np.arange(len(counts)), (rng.random(usable.shape) * usable).argmax(axis=1)
    low, high, spread = low[selected], high[selected], spread[selected]
    middle = np.clip(rng.uniform(*MEAN_AREA_RANGE, len(counts)), low, high)
    if control == "mixed":
        spread = np.where(is_congruent, 1 / spread, spread)
    else:
        middle = np.maximum(middle, low)
    return pairs[selected[1]], middle[:, None] * np.column_stack([spread, 1 / spread])


def _compute_unit_contours(pairs: np.ndarray) -> np.ndarray:
    """Return, for each pair, the contours of its shapes at area 1 and their extreme aspects."""
    shape, aspect = pairs[..., None], ASPECTS[pairs]
    half_height = (4 * FILL_FRACTIONS[shape] * aspect) ** -0.5
    return compute_perimeters(shape, half_height * aspect, half_height).reshape(len(pairs), -1)


def _compute_max_fitting_area(count: np.ndarray, unit_contour: np.ndarray) -> np.ndarray:
    """An object's footprint is taken to be a circle of the same contour, plus half the gap."""
    radius = np.sqrt(MAX_GROUP_FOOTPRINT / count / np.pi) - GAP / 2
    return (2 * np.pi * radius / unit_contour) ** 2


def sample_objects(
    counts: np.ndarray,
    shapes: np.ndarray,
    colours: np.ndarray,
    mean_area: np.ndarray,
    world: World,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return unplaced scenes whose slots alternate between the groups, and each slot's group."""
    scenes = create_empty_scenes(len(counts), 2 * counts.max())
    rank, group = np.divmod(np.arange(scenes.shape[1]), 2)
    group = 1 - group  # an unpaired object must be the first of its pair of slots
    scenes["shape"], scenes["colour"] = shapes[:, group], colours[:, group]
    sample_object_attributes(scenes, world, rng)
    filled = rank < counts[:, group]
    jitter = rng.uniform(1 - JITTER, 1 + JITTER, scenes.shape) * filled
    jitter /= (sum_by_group(jitter, group) / counts)[:, group]
    scale_areas(scenes, mean_area[:, group] * jitter / compute_areas(scenes))
    scenes[~filled] = 0
    return scenes, group


def sum_by_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return np.stack([values[:, group == each].sum(axis=1) for each in (0, 1)], axis=1)


def scale_areas(objects: np.ndarray, area_factor: np.ndarray) -> None:
    objects["half_width"] *= np.sqrt(area_factor)
    objects["half_height"] *= np.sqrt(area_factor)
