"""Give objects a level of a measure, and read the measure back from their records."""

from collections.abc import Callable, Sequence

import numpy as np

from bigmost.studies.size.objects import compute_pixel_areas, compute_radii, set_radii
from bigmost.studies.size.world import CANVAS

MAX_SHADE = 0.6
"""HSL lightness runs from 0.2 to 0.8, where hues are still distinct."""
MAX_SIZE_FACTOR = 1.4
"""Under `height`, an object's linear size varies by this factor around the middle radius."""

type Measure = Callable[[np.ndarray], np.ndarray]


def compute_heights(objects: np.ndarray) -> np.ndarray:
    return np.rint(2 * CANVAS * objects["half_height"]).astype(int)


def compute_lightness(objects: np.ndarray) -> np.ndarray:
    """Return HSL lightness in thousandths."""
    return np.rint(500 * (1 + objects["shade"])).astype(int)


MEASURES: dict[str, Measure] = {
    "area": compute_pixel_areas,
    "height": compute_heights,
    "lightness": compute_lightness,
}


def sample_levels(
    objects: np.ndarray, measure: str, radii: Sequence[int], rng: np.random.Generator
) -> None:
    """Give the measure one level for each of `radii`. Area is independent of any other measure."""
    level = rng.choice(radii, objects.shape)
    if measure == "height":
        factor = MAX_SIZE_FACTOR ** rng.uniform(-1, 1, objects.shape)
        box_area = min(radii) * max(radii) * factor**2
        objects["half_height"], objects["half_width"] = level / CANVAS, box_area / level / CANVAS
        objects["rotation"] = 0
    elif measure == "lightness":
        objects["shade"] = np.interp(level, [min(radii), max(radii)], [-MAX_SHADE, MAX_SHADE])
        set_radii(objects, rng.choice(radii, objects.shape))
    else:
        set_radii(objects, level)


def has_extreme_level(objects: np.ndarray, measure: str, radii: Sequence[int]) -> np.ndarray:
    if measure == "lightness":
        return np.isclose(abs(objects["shade"]), MAX_SHADE)
    level = compute_heights(objects) // 2 if measure == "height" else compute_radii(objects)
    return np.isin(level, [min(radii), max(radii)])
