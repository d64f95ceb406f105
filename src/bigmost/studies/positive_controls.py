"""Easy questions about a test's own images, which show why a system is at chance on the test."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
import pandas as pd

from bigmost.base.seeding import create_rng
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.records import BLANK_SCENE, COLOUR_NAMES, SHAPE_NAMES, is_occupied

MIN_QUESTIONS = 24
ITEMS_PER_QUESTION = 5
MIN_AREA_RATIO = 2.5
SUPERSETS = {"square": "rectangle", "circle": "ellipse"}
"""A square is a rectangle too, so a scene with one does not clearly lack the other."""

type Describe = Callable[[pd.DataFrame, pd.DataFrame, bool, np.random.Generator], str | None]


def add_positive_controls(scenes: np.ndarray, items: pd.DataFrame) -> pd.DataFrame:
    """Return `items`, of `kind` test, and then the controls. Each control is half true."""
    items = items.assign(kind="test")
    count = max(MIN_QUESTIONS, len(items) // ITEMS_PER_QUESTION)
    shuffled = items.sample(frac=1, random_state=0)
    parts = [items, shuffled.head(count).assign(kind="blank", scene=BLANK_SCENE)]
    if len(scenes):
        shown = shuffled.drop_duplicates("scene")
        parts += [_ask_about_scenes(scenes, shown, kind, count) for kind in CONTROLS]
    return pd.concat(parts, ignore_index=True)


def _ask_about_scenes(
    scenes: np.ndarray, items: pd.DataFrame, kind: str, count: int
) -> pd.DataFrame:
    rng, world = create_rng(0, "controls", kind), _list_objects(scenes[items["scene"]])
    sentences: dict[int, str] = {}
    for position, scene in enumerate(items["scene"]):
        if len(sentences) == count:
            break
        is_true = len(sentences) % 2 == 0
        if sentence := CONTROLS[kind](_list_objects(scenes[scene]), world, is_true, rng):
            sentences[position] = sentence
    answers = np.arange(len(sentences)) % 2 == 0
    asked = items.iloc[list(sentences)].assign(
        kind=kind, sentence=[*sentences.values()], answer=answers
    )
    return asked.head(len(asked) // 2 * 2)


def _list_objects(scenes: np.ndarray) -> pd.DataFrame:
    objects = scenes[is_occupied(scenes)]
    names = {"colour": COLOUR_NAMES[objects["colour"]], "shape": SHAPE_NAMES[objects["shape"]]}
    return pd.DataFrame(names | {"area": compute_areas(objects)})


def _state_existence(noun_phrase: str) -> str:
    return f"There is {'an' if noun_phrase[0] in 'aeiou' else 'a'} {noun_phrase}"


def _describe_shape(
    objects: pd.DataFrame, world: pd.DataFrame, is_true: bool, rng: np.random.Generator
) -> str | None:
    present = set(objects["shape"])
    absent = set(world["shape"]) - present - {SUPERSETS.get(shape) for shape in present}
    return _state_existence(rng.choice(sorted(present if is_true else absent))) if absent else None


def _describe_colour(
    objects: pd.DataFrame, world: pd.DataFrame, is_true: bool, rng: np.random.Generator
) -> str | None:
    target = objects.iloc[rng.integers(len(objects))]
    if not (absent := sorted(set(world["colour"]) - set(objects["colour"]))):
        return None
    return _state_existence(
        f"{target['colour'] if is_true else rng.choice(absent)} {target['shape']}"
    )


def _compare_sizes(
    objects: pd.DataFrame, world: pd.DataFrame, is_true: bool, rng: np.random.Generator
) -> str | None:
    kinds = objects.groupby(["colour", "shape"])["area"].agg(["min", "max", "size"])
    pairs = [*permutations(kinds.itertuples(), 2)]
    larger, smaller = max(pairs, key=lambda pair: pair[0].min / pair[1].max, default=(None, None))
    if not (larger and smaller and larger.min >= MIN_AREA_RATIO * smaller.max):
        return None
    first, second = (
        f"{'the' if kind.size == 1 else 'each'} {' '.join(kind.Index)}"
        for kind in ((larger, smaller) if is_true else (smaller, larger))
    )
    return f"{first} is bigger than {second}".capitalize()


CONTROLS: dict[str, Describe] = {
    "shape": _describe_shape,
    "colour": _describe_colour,
    "comparison": _compare_sizes,
}
