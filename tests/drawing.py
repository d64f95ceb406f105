"""Single objects, and checks on what is drawn."""

import numpy as np
import pytest
from scipy import ndimage

from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.records import COLOUR_CODE, SHAPE_CODE, create_empty_scenes, is_occupied
from bigmost.scenes.render import render_scenes


def create_single_object(shape, half_width, half_height, rotation=0, colour="white", shade=0):
    scenes = create_empty_scenes(1, 1)
    scenes[0, 0] = (
        SHAPE_CODE[shape],
        COLOUR_CODE[colour],
        shade,
        0.5,
        0.5,
        half_width,
        half_height,
        rotation,
    )
    return scenes


def render_masks(scene, side=200):
    """Draw each object alone, in white."""
    isolated = scene[is_occupied(scene)][:, None].copy()
    isolated["colour"], isolated["shade"] = COLOUR_CODE["white"], 0
    return render_scenes(isolated, side)[..., 0] / 255


def assert_in_bounds_and_disjoint(scene):
    isolated = render_masks(scene)
    assert isolated.sum(axis=(1, 2)) == pytest.approx(
        compute_areas(scene[is_occupied(scene)]) * 200**2, rel=0.03
    )
    assert (isolated > 0.9).sum(axis=0).max() == 1


def count_touching_pixels(scene):
    """Count, at 64 px, the pixels of one object that adjoin those of another."""
    masks = render_masks(scene, 64) > 0.1
    dilated = ndimage.binary_dilation(masks, np.ones((1, 3, 3)))
    return (masks & (dilated.sum(axis=0) > 1)).sum()
