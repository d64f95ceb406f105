"""Training and validation scenes."""

import numpy as np

from bigmost.base.errors import InputError
from bigmost.base.seeding import create_rng
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.placement import place_objects
from bigmost.scenes.records import create_empty_scenes, encode_colours, encode_shapes
from bigmost.studies.most.objects import sample_object_attributes
from bigmost.studies.most.world import TrainingScenes, World

CHUNK_SIZE = 4096
MAX_ROUNDS = 20


def generate_pool(pool: TrainingScenes) -> tuple[np.ndarray, None]:
    """The examples are variants, one for each training set."""
    return generate_scenes(pool), None


def generate_scenes(pool: TrainingScenes) -> np.ndarray:
    return np.concatenate(
        [
            _generate_chunk(
                pool,
                min(CHUNK_SIZE, pool.count - start),
                create_rng(pool.seed, "most", pool.name, start),
            )
            for start in range(0, pool.count, CHUNK_SIZE)
        ]
    )


def _generate_chunk(pool: TrainingScenes, count: int, rng: np.random.Generator) -> np.ndarray:
    min_objects, max_objects = pool.world.objects
    scenes = create_empty_scenes(count, max_objects)
    # The count is fixed first, so that crowded scenes are as common as sparse ones.
    objects = rng.integers(min_objects, max_objects + 1, count)
    pending = np.arange(count)
    for _ in range(MAX_ROUNDS):
        sampled = _sample_unplaced_scenes(objects[pending], pool.world, rng)
        fits = place_objects(sampled, rng, overlap=pool.overlap)
        scenes[pending[fits]] = sampled[fits]
        pending = pending[~fits]
        if not len(pending):
            return scenes
    raise InputError(
        f"most.scenes: {objects[pending].min()} objects with widths {list(pool.world.widths)} do "
        "not fit on the canvas; use fewer or smaller objects"
    )


def _sample_unplaced_scenes(
    objects: np.ndarray, world: World, rng: np.random.Generator
) -> np.ndarray:
    """Return scenes with the given numbers of objects, largest first."""
    scenes = create_empty_scenes(len(objects), world.objects[1])
    scenes["shape"] = _sample_polya_urn(
        encode_shapes(world.shapes), scenes.shape, world.grouping, rng
    )
    scenes["colour"] = _sample_polya_urn(
        encode_colours(world.colours), scenes.shape, world.grouping, rng
    )
    sample_object_attributes(scenes, world, rng)
    scenes[np.arange(scenes.shape[1]) >= objects[:, None]] = 0
    return np.take_along_axis(
        scenes, np.argsort(-compute_areas(scenes), axis=1, kind="stable"), axis=1
    )


def _sample_polya_urn(
    values: np.ndarray, shape: tuple[int, ...], gain: float, rng: np.random.Generator
) -> np.ndarray:
    """Fill each row from a Pólya urn: a value grows likelier each time it is drawn."""
    sampled = rng.choice(values, shape)
    rows = np.arange(len(sampled))
    for slot in range(1, sampled.shape[1]):
        repeats = rng.random(len(rows)) < gain * slot / (gain * slot + len(values))
        earlier = sampled[rows, rng.integers(slot, size=len(rows))]
        sampled[repeats, slot] = earlier[repeats]
    return sampled
