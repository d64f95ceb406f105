"""MALeViC objects: a shape and a radius r fix the outline and the area."""

import numpy as np

from bigmost.scenes.records import SHAPE_CODE, SHAPE_NAMES
from bigmost.studies.size.world import CANVAS

_HALF_EXTENTS = {"rectangle": (2, 0.5), "triangle": (2, 1)}
HALF_EXTENTS = np.array([_HALF_EXTENTS.get(name, (1, 1)) for name in SHAPE_NAMES])
"""By shape code, half the width and height in radii."""

QUARTER_TURN = -0.25
"""The second orientation: a rectangle stands upright, a triangle points right and not down."""

_OFFSETS = np.arange(-CANVAS // 4, CANVAS // 4 + 1)
_SQUARED_DISTANCES = np.sort((_OFFSETS**2 + _OFFSETS[:, None] ** 2).ravel())
# The authors count the pixels closer than r, which is a little less than πr².
CIRCLE_AREAS = np.searchsorted(_SQUARED_DISTANCES, np.arange(CANVAS // 4 + 1) ** 2)


def set_radii(objects: np.ndarray, radius: np.ndarray) -> None:
    half_extents = HALF_EXTENTS[objects["shape"]] * radius[..., None] / CANVAS
    objects["half_width"], objects["half_height"] = half_extents[..., 0], half_extents[..., 1]


def compute_radii(objects: np.ndarray) -> np.ndarray:
    return np.rint(objects["half_width"] * CANVAS / HALF_EXTENTS[objects["shape"], 0]).astype(int)


def compute_pixel_areas(objects: np.ndarray) -> np.ndarray:
    """Return areas in pixels of the 1024 × 1024 canvas."""
    radius = compute_radii(objects)
    return np.where(objects["shape"] == SHAPE_CODE["circle"], CIRCLE_AREAS[radius], 4 * radius**2)
