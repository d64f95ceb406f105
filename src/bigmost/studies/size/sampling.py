"""Generate a split with exactly as many items in each class."""

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.seeding import create_rng
from bigmost.scenes.placement import place_objects
from bigmost.scenes.records import (
    COLOUR_CODE,
    SHAPE_CODE,
    create_empty_scenes,
    encode_colours,
    encode_shapes,
    is_occupied,
)
from bigmost.studies.size.matching import Matcher
from bigmost.studies.size.measures import MEASURES, sample_levels
from bigmost.studies.size.objects import QUARTER_TURN
from bigmost.studies.size.scales import ADJECTIVES
from bigmost.studies.size.sentences import add_sentences, has_positive_adjective
from bigmost.studies.size.truth import compute_depths, find_possible_targets, is_big
from bigmost.studies.size.world import Split

OBJECT_PAIRS_PER_ROUND = 2**19
"""A round has as many candidate scenes as hold about this many pairs of objects."""
MAX_TARGET_WEIGHT = 3
"""A scene with this many possible targets is always kept; few SET+POS scenes have more."""
MAX_EXCESS_ROUNDS = 40
"""Sampling fails when the round count exceeds the number of sampled items by this much."""


def generate_split(split: Split) -> tuple[np.ndarray, pd.DataFrame]:
    """Return scenes and one example for each."""
    rng = create_rng(split.seed, "size", split.name)
    examples = _list_classes(split)
    examples = examples.loc[np.tile(examples.index, split.items // len(examples))]
    examples = examples.iloc[rng.permutation(len(examples))].reset_index(drop=True)
    item_cells = _encode_cell(
        examples["shape"].map(SHAPE_CODE).to_numpy(),
        examples["colour"].map(COLOUR_CODE).to_numpy(),
        has_positive_adjective(examples) == examples["answer"].to_numpy(),
    )
    unfilled = {cell: np.flatnonzero(item_cells == cell) for cell in np.unique(item_cells)}
    scenes = create_empty_scenes(len(examples), split.world.objects[1])
    ks = np.empty(len(examples))

    rounds, matcher = 0, Matcher(split.world.k_mean, MEASURES[split.scale.measure])
    while unfilled:
        candidates = _sample_candidates(split, list(unfilled), rng)
        if split.matched:
            candidates = matcher.match_candidates(candidates)
        for cell in np.unique(candidates["cell"]):
            selected = candidates[candidates["cell"] == cell][: len(unfilled[cell])]
            items, unfilled[cell] = np.split(unfilled[cell], [len(selected)])
            scenes[items], ks[items] = selected["scene"], selected["k"]
        unfilled = {cell: items for cell, items in unfilled.items() if len(items)}
        rounds += 1
        if rounds > MAX_EXCESS_ROUNDS + is_occupied(scenes[:, 0]).sum():
            raise _build_sampling_error(split)

    if split.task == "SUP1":
        superlatives = ADJECTIVES[split.scale.measure][2:]
        examples["adjective"] = np.where(has_positive_adjective(examples), *superlatives)
    noun = "object" if split.task == "POS" else examples["shape"]
    examples = examples.assign(item=examples.index, scene=examples.index, noun=noun, k=ks)
    return scenes, add_sentences(examples, split.scale)


def _build_sampling_error(split: Split) -> InputError:
    world = split.world
    return InputError(
        f"size.scenes gives too few {split.task} scenes for '{split.name}': with objects "
        f"{list(world.objects)}, radii {world.radii} and k_mean {world.k_mean:g}, they overlap or "
        "hold no target; use fewer or smaller objects, or more radii"
        + ", or remove it from size.datasets.*.tests"
        * split.hard
    )


def _list_classes(split: Split) -> pd.DataFrame:
    rows = [
        (*map(split.scale.substitute, (colour, shape, adjective)), answer)
        for shape in split.world.shapes
        for adjective in split.world.list_adjectives(shape, split.pairs)
        for colour in split.world.colours
        for answer in (True, False)
    ]
    return pd.DataFrame(rows, columns=["colour", "shape", "adjective", "answer"])


def _encode_cell(shape: np.ndarray, colour: np.ndarray, big: np.ndarray) -> np.ndarray:
    """Encode a target's class as an integer. Each serves both "big, true" and "small, false"."""
    return (shape.astype(int) * (len(COLOUR_CODE) + 1) + colour) * 2 + big


def _sample_candidates(split: Split, open_cells: list[int], rng: np.random.Generator) -> np.ndarray:
    """Return the `scene`, `target`, `k` and `cell` of each placed candidate for an open cell."""
    world, measure = split.world, split.scale.measure
    scenes = _sample_unplaced_scenes(split, rng)
    k = rng.normal(world.k_mean, world.k_sd, len(scenes))
    if split.task == "SUP1":
        k[:] = 0.5  # any k between 0 and 1 separates the largest from the smallest
    big = is_big(compute_depths(scenes, split.task != "POS", MEASURES[measure]), k[:, None])
    allowed = find_possible_targets(scenes, split, world, measure)
    target = (rng.random(scenes.shape) * allowed).argmax(axis=1)
    cells = _encode_cell(scenes["shape"], scenes["colour"], big)[np.arange(len(scenes)), target]
    # As in the release, a scene is as likely as it has possible targets.
    accepted = (rng.random(len(scenes)) * MAX_TARGET_WEIGHT < allowed.sum(axis=1)) & np.isin(
        cells, open_cells
    )
    # Placement comes last: it is slow, and its success is independent of the target.
    columns = {"scene": scenes, "target": target, "k": k, "cell": cells}
    fields = [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
    candidates = np.empty(accepted.sum(), dtype=fields)
    for name, values in columns.items():
        candidates[name] = values[accepted]
    return candidates[place_objects(candidates["scene"], rng, max_attempts=1)]


def _sample_unplaced_scenes(split: Split, rng: np.random.Generator) -> np.ndarray:
    world, substitute = split.world, split.scale.substitute
    min_objects, max_objects = world.objects
    scenes = create_empty_scenes(OBJECT_PAIRS_PER_ROUND // max_objects**2, max_objects)
    shapes_per_scene = 1 if split.task in ("SUP1", "POS1") else max_objects
    shapes = encode_shapes(map(substitute, world.shapes))
    scenes["shape"] = rng.choice(shapes, (len(scenes), shapes_per_scene))
    scenes["colour"] = rng.choice(encode_colours(map(substitute, world.colours)), scenes.shape)
    scenes["rotation"] = QUARTER_TURN * rng.integers(2, size=scenes.shape)
    sample_levels(scenes, split.scale.measure, world.radii, rng)
    scenes["shape"] *= np.arange(max_objects) < rng.integers(
        min_objects, max_objects + 1, size=(len(scenes), 1)
    )
    scenes[~is_occupied(scenes)] = 0
    return scenes
