"""Scene records: a structured array of objects with axes (scene, slot).

Lengths are fractions of the canvas, x runs right and y down, and rotation is in turns from +x
toward +y. Shapes and colours are codes that count from 1, so a slot of zeros is empty.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bigmost.base.files import StrPath
from bigmost.base.lexicon import COLOURS, SHAPES
from bigmost.base.tabular import read_parquet, write_parquet

FLOAT_FIELDS = ("shade", "x", "y", "half_width", "half_height", "rotation")
OBJECT_DTYPE = np.dtype(
    [("shape", "i1"), ("colour", "i1"), *((name, "f4") for name in FLOAT_FIELDS)]
)

BLANK_SCENE = -1
"""In place of a scene's index: an image with no objects."""

SHAPE_NAMES = np.array(["", *SHAPES])
COLOUR_NAMES = np.array(["", *COLOURS])
SHAPE_CODE = {name: code for code, name in enumerate(SHAPES, start=1)}
COLOUR_CODE = {name: code for code, name in enumerate(COLOURS, start=1)}


def encode_shapes(names: Iterable[str]) -> np.ndarray:
    return np.array([SHAPE_CODE[name] for name in names], dtype=np.int8)


def encode_colours(names: Iterable[str]) -> np.ndarray:
    return np.array([COLOUR_CODE[name] for name in names], dtype=np.int8)


def create_empty_scenes(count: int, slots: int) -> np.ndarray:
    return np.zeros((count, slots), dtype=OBJECT_DTYPE)


def is_occupied(scenes: np.ndarray) -> np.ndarray:
    return scenes["shape"] > 0


def concatenate_scenes(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenate scenes that may differ in their number of slots."""
    scenes = create_empty_scenes(sum(map(len, parts)), max(part.shape[1] for part in parts))
    start = 0
    for part in parts:
        scenes[start : start + len(part), : part.shape[1]] = part
        start += len(part)
    return scenes


def convert_to_table(scenes: np.ndarray) -> pd.DataFrame:
    """Return one row per object, with names in place of codes."""
    scene, slot = np.nonzero(is_occupied(scenes))
    table = pd.DataFrame(scenes[scene, slot])
    table["shape"] = pd.Categorical.from_codes(table["shape"] - 1, SHAPES)
    table["colour"] = pd.Categorical.from_codes(table["colour"] - 1, COLOURS)
    table.insert(0, "scene", scene)
    return table


def convert_from_table(table: pd.DataFrame) -> np.ndarray:
    if table.empty:
        return create_empty_scenes(0, 0)
    scene, slot = table["scene"].to_numpy(), table.groupby("scene").cumcount().to_numpy()
    scenes = create_empty_scenes(scene.max() + 1, slot.max() + 1)
    for name, codes in (("shape", SHAPE_CODE), ("colour", COLOUR_CODE)):
        scenes[name][scene, slot] = table[name].map(codes).to_numpy(np.int8)
    for name in FLOAT_FIELDS:
        scenes[name][scene, slot] = table[name]
    return scenes


def write_scenes(scenes: np.ndarray, path: StrPath) -> None:
    write_parquet(convert_to_table(scenes), path)


def read_scenes(path: StrPath) -> np.ndarray:
    """Return the scenes of a pool; there are none if it came as images alone."""
    return convert_from_table(read_parquet(path))
