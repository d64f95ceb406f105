"""The signed distance function, extent and area of each shape."""

import numpy as np

from bigmost.scenes.records import SHAPE_NAMES

# Corners in units of the half-extents. The flat side is at y = -1 and the tip at y = +1.
Corners = list[tuple[float, float]]
_BOX: Corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
_GOLDEN = (5**0.5 - 1) / 2
_ARM = 1 / 3
POLYGONS: dict[str, Corners] = {
    "square": _BOX,
    "rectangle": _BOX,
    "triangle": [(-1, -1), (1, -1), (0, 1)],
    "pentagon": [(-_GOLDEN, -1), (_GOLDEN, -1), (1, _GOLDEN**3), (0, 1), (-1, _GOLDEN**3)],
}
_ARC = np.linspace(0, np.pi, 13)
_ARC_RADIUS = 1 / np.cos(_ARC[1] / 2)  # so that the chords stay outside the arc
HULLS: dict[str, Corners] = POLYGONS | {
    "cross": [(x * a, y * b) for x, y in _BOX for a, b in ((1, _ARM), (_ARM, 1))],
    "semicircle": [(_ARC_RADIUS * np.cos(t), 2 * _ARC_RADIUS * np.sin(t) - 1) for t in _ARC],
}

_FILL_FRACTIONS = {
    "square": 1,
    "rectangle": 1,
    "triangle": 1 / 2,
    "pentagon": 1 - _GOLDEN / 2,
    "cross": 5 / 9,
    "circle": np.pi / 4,
    "semicircle": np.pi / 4,
    "ellipse": np.pi / 4,
}
FILL_FRACTIONS = np.array([_FILL_FRACTIONS.get(name, 0) for name in SHAPE_NAMES])
"""By shape code, the fraction of its unrotated bounding box that a shape covers."""


def compute_areas(objects: np.ndarray) -> np.ndarray:
    return 4 * objects["half_width"] * objects["half_height"] * FILL_FRACTIONS[objects["shape"]]


def compute_perimeters(shape: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Take shape codes, half-widths and half-heights. An empty slot has perimeter 0."""
    perimeters = {
        "cross": 4 * (a + b),
        "semicircle": (np.pi + 2) * a,
        # Ramanujan's approximation
        **dict.fromkeys(
            ["circle", "ellipse"], np.pi * (3 * (a + b) - np.sqrt((3 * a + b) * (a + 3 * b)))
        ),
    }
    for name, corners in POLYGONS.items():
        edges = np.diff([*corners, corners[0]], axis=0)
        perimeters[name] = sum(np.hypot(x * a, y * b) for x, y in edges)
    return np.select([SHAPE_NAMES[shape] == name for name in perimeters], [*perimeters.values()])


def compute_extents(objects: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return how far each object extends from its centre in each direction, on a new last axis."""
    result = np.zeros((*objects.shape, len(directions)), dtype=np.float32)
    for code in np.unique(objects["shape"][objects["shape"] > 0]):
        mask = objects["shape"] == code
        same_shape = objects[mask][:, None]
        angle = 2 * np.pi * (directions.astype(np.float32) - same_shape["rotation"])
        u, v = np.cos(angle) * same_shape["half_width"], np.sin(angle) * same_shape["half_height"]
        if corners := HULLS.get(SHAPE_NAMES[code]):
            result[mask] = np.max([float(x) * u + float(y) * v for x, y in corners], axis=0)
        else:
            result[mask] = np.sqrt(u * u + v * v)
    return result


def compute_signed_distance(objects: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the distance from points to outlines, negative inside and exact only near an edge.

    Args:
        objects: Axes (object,).
        x, y: Canvas positions that broadcast to (object, row, column).
    """
    result = np.empty(np.broadcast_shapes(x.shape, y.shape), dtype=np.float32)
    for code in np.unique(objects["shape"]):
        mask = objects["shape"] == code
        same_shape = objects[mask][:, None, None]
        cos, sin = (
            np.cos(2 * np.pi * same_shape["rotation"]),
            np.sin(2 * np.pi * same_shape["rotation"]),
        )
        dx, dy = x[mask] - same_shape["x"], y[mask] - same_shape["y"]
        result[mask] = _compute_unrotated_distance(
            SHAPE_NAMES[code],
            cos * dx + sin * dy,
            cos * dy - sin * dx,
            same_shape["half_width"],
            same_shape["half_height"],
        )
    return result


def _compute_unrotated_distance(
    shape: str, x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    if shape in ("square", "rectangle"):
        return np.maximum(abs(x) - a, abs(y) - b)
    if shape == "cross":
        bar = _compute_unrotated_distance("rectangle", x, y, a, b * _ARM)
        return np.minimum(bar, _compute_unrotated_distance("rectangle", x, y, a * _ARM, b))
    if shape == "circle":
        return np.sqrt(x * x + y * y) - a
    if shape == "semicircle":
        return np.maximum(_compute_unrotated_distance("circle", x, y + b, a, a), -y - b)
    if shape == "ellipse":
        u, v = x / a + 1e-6, y / b  # the offset avoids a zero gradient at the centre
        level = np.sqrt(u * u + v * v)
        return (level - 1) * level / np.sqrt((u / a) ** 2 + (v / b) ** 2)
    corners = POLYGONS[shape]
    distance = np.full_like(x, -np.inf)
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        normal_x, normal_y = (y1 - y0) * b, (x0 - x1) * a
        length = np.hypot(normal_x, normal_y)
        edge = (x - x0 * a) * (normal_x / length) + (y - y0 * b) * (normal_y / length)
        np.maximum(distance, edge, out=distance)
    return distance
