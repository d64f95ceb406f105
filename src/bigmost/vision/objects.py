"""Segment an image by a fixed rule: connected components of one colour, on black.

Nothing here knows a shape or a colour by name. Each object gets a row of numbers, from which a
model must learn what the words mean.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bigmost.config.features import OBJECT_CHANNELS, OBJECT_SLOTS
from bigmost.vision.colours import compute_brightness

MIN_FOREGROUND_BRIGHTNESS = 8
MIN_FILL_BRIGHTNESS = 70
INTERIOR_FRACTION = 0.83
"""A pixel is inside an object if it has this fraction of the greatest brightness around it."""
COLOUR_TOLERANCE = 0.25
MIN_AREA_PIXELS = 3
HARMONICS = 7


class Segmentation(NamedTuple):
    # For each foreground pixel:
    component: np.ndarray
    row: np.ndarray
    column: np.ndarray
    colour: np.ndarray
    opacity: np.ndarray
    # For each object:
    image: np.ndarray
    slot: np.ndarray
    area: np.ndarray


def describe_objects(images: np.ndarray) -> np.ndarray:
    """Map images to descriptions with axes (image, slot, 1, channel), largest object first.

    Channel 0 is the area, in percent of the image; it is 0 in an empty slot. Then come the
    colour, and measures of the outline that change with neither size nor rotation.
    """
    count, side = images.shape[:2]
    segmentation = _segment_images(images)
    component, area = segmentation.component, segmentation.area
    mean = coo_array(
        (segmentation.opacity / area[component], (component, np.arange(len(component)))),
        shape=(len(area), len(component)),
        dtype=np.float32,
    ).tocsr()
    position = (segmentation.column + 1j * segmentation.row).astype(np.complex64)
    colour = mean @ segmentation.colour / 255
    rows = np.column_stack(
        [100 * area / side**2, colour, *_compute_outline_moments(position, component, mean)]
    )
    kept = segmentation.slot >= 0
    result = np.zeros((count, OBJECT_SLOTS, 1, OBJECT_CHANNELS), dtype=np.float16)
    result[segmentation.image[kept], segmentation.slot[kept], 0] = rows[kept]
    return result


def compute_slot_map(images: np.ndarray) -> np.ndarray:
    """Return with axes (image, row, column) the slot of each pixel's object, or -1."""
    segmentation, result = _segment_images(images), np.full(images.shape[:3], -1)
    result[segmentation.image[segmentation.component], segmentation.row, segmentation.column] = (
        segmentation.slot[segmentation.component]
    )
    return result


def _segment_images(images: np.ndarray) -> Segmentation:
    component, (image, row, column), colour = _label_components(images)
    fill_brightness = np.zeros(component.max(initial=-1) + 1, dtype=np.float32)
    np.maximum.at(fill_brightness, component, brightness := compute_brightness(colour))
    opacity = brightness / fill_brightness[component]
    area = np.bincount(component, opacity)
    image_indices, slot = np.zeros((2, len(area)), dtype=int)
    image_indices[component] = image
    order = np.lexsort((-area, image_indices))
    slot[order] = np.arange(len(order)) - np.searchsorted(
        image_indices[order], image_indices[order]
    )
    slot[(slot >= OBJECT_SLOTS) | (area < MIN_AREA_PIXELS)] = -1
    return Segmentation(component, row - 1, column - 1, colour, opacity, image_indices, slot, area)


def _label_components(images: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...], np.ndarray]:
    """Return each foreground pixel's component, position in the padded images, and colour."""
    width = images.shape[1] + 2
    pixels = np.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0))).reshape(-1, 3)
    brightness = compute_brightness(pixels)
    foreground = np.flatnonzero(brightness >= MIN_FOREGROUND_BRIGHTNESS)
    node_index = np.full(len(pixels), -1, dtype=np.int32)
    node_index[foreground] = np.arange(len(foreground))
    colour, foreground_brightness = (
        pixels.take(foreground, 0).astype(np.float32),
        brightness[foreground],
    )

    steps = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    brightest = foreground + steps[brightness[foreground[:, None] + steps].argmax(axis=1)]
    is_interior = foreground_brightness >= INTERIOR_FRACTION * np.maximum(
        brightness[brightest], MIN_FILL_BRIGHTNESS
    )
    # An edge pixel has one link, to its brightest neighbour, so it cannot join two objects.
    links = [(np.flatnonzero(~is_interior), node_index[brightest[~is_interior]])]
    for step in (1, width):
        neighbour = node_index[foreground + step]
        first = np.flatnonzero(is_interior & (neighbour >= 0) & is_interior[neighbour])
        second = neighbour[first]
        similar = (
            compute_brightness(abs(colour.take(first, 0) - colour.take(second, 0)))
            < COLOUR_TOLERANCE * foreground_brightness[first]
        )
        links.append((first[similar], second[similar]))
    ends = np.concatenate(links, axis=1)
    graph = coo_array(
        (np.ones(ends.shape[1], dtype=bool), ends), shape=(len(foreground), len(foreground))
    )
    _, component = connected_components(graph, directed=False)
    return component, np.unravel_index(foreground, (len(images), width, width)), colour


def _compute_outline_moments(
    position: np.ndarray, component: np.ndarray, mean: coo_array
) -> list[np.ndarray]:
    """Return each object's elongation, and its moments after normalising that to 0."""
    position = position - (mean @ position)[component]
    # 1/6 is the variance within a pixel. It also avoids dividing by zero for a line of pixels.
    spread, stretch = mean @ abs(position) ** 2 + 1 / 6, mean @ position**2
    elongation = stretch / (spread + np.sqrt(spread**2 - abs(stretch) ** 2))
    position = position - elongation[component] * position.conj()
    position /= np.sqrt(mean @ abs(position) ** 2 + 1 / 6)[component]
    radius = abs(position)[:, None]
    turns = np.vander(position / np.maximum(radius[:, 0], 1e-6), HARMONICS, increasing=True)
    return [abs(elongation), *(abs(mean @ (turns * radius**power)) for power in (1, 4))]
