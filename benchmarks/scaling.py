"""One pass of training over a pool on disk, at the usual size and at ten times that."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import Row, measure_seconds
from bigmost.base.seeding import create_rng
from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import choose_hardware
from bigmost.studies.size.sampling import generate_split
from bigmost.studies.size.world import Split
from bigmost.training.run import train_model
from bigmost.vision.store import ShardedArray, write_array

SEED = 12345
CHUNK_ROWS = 800


def time_scaling(directory: Path) -> Iterator[Row]:
    one_pass = {"epochs": 1, "steps_per_epoch": None}
    config, hardware = load_config(overrides={"size.training": one_pass}), choose_hardware()
    size, threads = config.size, torch.get_num_threads()
    torch.set_num_threads(config.resources.train.threads)  # as the workflow's jobs have
    recipe = size.model_definitions["film"].recipe
    noise = create_rng(SEED).random((CHUNK_ROWS, *recipe.features.shape)).astype(np.float16)
    for name, scenes in (("small", 8000), ("large", 80_000)):
        _, examples = generate_split(
            Split(name="bench", seed=SEED, world=size.scenes, items=scenes)
        )
        count, path = scenes * recipe.features.views, directory / "features.npy"
        write_array(((start, noise) for start in range(0, count, CHUNK_ROWS)), count, path)
        os.sync()  # or writing gigabytes back to disk would be timed too
        splits = (ShardedArray([path]), examples), (ShardedArray([path]), examples[:1000])
        run = partial(train_model, recipe, *splits, size.scenes.colours, SEED, hardware)
        yield Row(f"size-pass-{name}", hardware.device.type, measure_seconds(run), items=count)
    torch.set_num_threads(threads)
