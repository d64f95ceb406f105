"""Draw scenes. A pixel's opacity is the fraction of it that an object covers, so areas are true."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from bigmost.base.lexicon import RGB
from bigmost.scenes.geometry import compute_extents, compute_signed_distance
from bigmost.scenes.records import is_occupied

PALETTE = np.array([(0, 0, 0), *RGB.values()])
RIGHT_DOWN_LEFT_UP = np.arange(4) / 4
PATCH_STEP = 4  # patch sizes are rounded up to this, so that many objects are computed at once
PIXELS_PER_CHUNK = 2**23


def render_scenes(scenes: np.ndarray, side: int) -> np.ndarray:
    """Return images with axes (scene, row, column, RGB). Later slots lie on top."""
    return np.concatenate([images for _, images in render_chunks(scenes, side)])


def render_chunks(scenes: np.ndarray, side: int) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the images a few megabytes at a time, each chunk with its first scene's index."""
    for start, chunk in _split_into_chunks(scenes, side).items():
        objects = chunk[is_occupied(chunk)]
        canvases = [Image.new("RGB", (side, side)) for _ in chunk]
        scene_indices = np.nonzero(is_occupied(chunk))[0].tolist()
        fill_colours = map(tuple, _compute_fill_colours(objects).tolist())
        for scene_index, fill_colour, (corner, mask) in zip(
            scene_indices, fill_colours, _compute_masks(objects, side), strict=True
        ):
            mask_image = Image.frombuffer("L", mask.shape[::-1], mask, "raw", "L", 0, 1)
            canvases[scene_index].paste(fill_colour, corner, mask_image)
        yield start, np.stack([np.asarray(canvas) for canvas in canvases])


def measure_rendered_areas(scenes: np.ndarray, side: int) -> np.ndarray:
    """Return how many pixels each object covers when it is drawn; 0 for an empty slot."""
    result = np.zeros(scenes.shape)
    result[is_occupied(scenes)] = [
        mask.sum() / 255
        for chunk in _split_into_chunks(scenes, side).values()
        for _, mask in _compute_masks(chunk[is_occupied(chunk)], side)
    ]
    return result


def _split_into_chunks(scenes: np.ndarray, side: int) -> dict[int, np.ndarray]:
    length = max(1, PIXELS_PER_CHUNK // side**2)
    return {start: scenes[start : start + length] for start in range(0, len(scenes), length)}


def _compute_fill_colours(objects: np.ndarray) -> np.ndarray:
    """A shade moves the colour that fraction of the way to white, or to black if negative."""
    pure, shade = PALETTE[objects["colour"]], objects["shade"][:, None]
    return np.rint(255 * (pure + shade * np.where(shade > 0, 1 - pure, pure))).astype(int)


def _compute_masks(objects: np.ndarray, side: int) -> list[tuple[tuple[int, int], np.ndarray]]:
    """Return for each object the top left corner of a patch, and its opacity from 0 to 255."""
    extent = compute_extents(objects, RIGHT_DOWN_LEFT_UP) * side
    centre = np.stack([objects["x"], objects["y"]], axis=1) * side
    corner = np.floor(centre - extent[:, 2:]).astype(int)
    size = np.ceil((centre + extent[:, :2] - corner) / PATCH_STEP).astype(int) * PATCH_STEP
    masks: dict[int, np.ndarray] = {}
    for width, height in np.unique(size, axis=0):
        same_size = np.flatnonzero((size == (width, height)).all(axis=1))
        x = (corner[same_size, 0, None, None] + np.arange(width) + 0.5) / side
        y = (corner[same_size, 1, None, None] + np.arange(height)[:, None] + 0.5) / side
        distance = compute_signed_distance(
            objects[same_size], x.astype(np.float32), y.astype(np.float32)
        )
        opacity = np.clip(128 - distance * (255 * side), 0, 255).astype(np.uint8)
        masks.update(zip(same_size.tolist(), opacity, strict=True))
    return [((left, top), masks[index]) for index, (left, top) in enumerate(corner.tolist())]
