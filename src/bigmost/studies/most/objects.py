"""ShapeWorld objects: their proportions, shades and free rotation."""

import numpy as np

from bigmost.scenes.records import SHAPE_NAMES
from bigmost.studies.most.world import World

_ASPECTS = {
    "rectangle": (2, 3),
    "ellipse": (2, 3),
    "semicircle": (2, 2),
    "triangle": (2 / 3**0.5,) * 2,
    "pentagon": (1 / np.sin(0.4 * np.pi),) * 2,
}
ASPECTS = np.array([_ASPECTS.get(name, (1, 1)) for name in SHAPE_NAMES])
"""By shape code, the least and the greatest ratio of width to height."""


def sample_object_attributes(objects: np.ndarray, world: World, rng: np.random.Generator) -> None:
    """Draw a width, aspect, shade and rotation for objects that have a shape, in place."""
    objects["half_width"] = rng.uniform(*world.widths, objects.shape) / 2
    aspects = ASPECTS[objects["shape"]]
    objects["half_height"] = objects["half_width"] / rng.uniform(aspects[..., 0], aspects[..., 1])
    objects["shade"] = rng.uniform(-world.shade, world.shade, objects.shape)
    objects["rotation"] = rng.random(objects.shape)
