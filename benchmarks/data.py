"""Making each study's data on one core, at a small size and at ten times that."""

from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, measure_seconds
from bigmost.base.seeding import create_rng
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.scenes.render import render_chunks
from bigmost.studies.most import captioning, stimuli
from bigmost.studies.most import sampling as most_sampling
from bigmost.studies.most.quantifiers import QUANTIFIERS
from bigmost.studies.most.world import TrainingScenes
from bigmost.studies.size import sampling as size_sampling
from bigmost.studies.size.world import Split

SEED = 12345
CONFIG = load_config(overrides={"data_seed": SEED})


def generate_size_scenes(count: int) -> None:
    split = Split(name="bench", seed=SEED, world=CONFIG.size.scenes, items=count)
    for _ in render_chunks(size_sampling.generate_split(split)[0], 224):
        pass


def generate_most_scenes(count: int) -> None:
    world, quantifiers = CONFIG.most.scenes, list(QUANTIFIERS)
    scenes = most_sampling.generate_scenes(
        TrainingScenes(name="bench", seed=SEED, world=world, count=count, overlap=0)
    )
    captioning.sample_captions(scenes, world, quantifiers, 5, create_rng(SEED))
    for _ in render_chunks(scenes, 64):
        pass


def generate_most_stimuli(count: int) -> None:
    spec = Experiment(CONFIG).studies["most"].stimuli.model_copy(update={"items": count})
    stimuli.generate_set(spec, "paired", "area", "all")


def time_data() -> Iterator[Row]:
    for generate, small in (
        (generate_size_scenes, 1600),
        (generate_most_scenes, 10_000),
        (generate_most_stimuli, 1024),
    ):
        for size, count in (("small", small), ("large", 10 * small)):
            stage = f"{generate.__name__.removeprefix('generate_').replace('_', '-')}-{size}"
            yield Row(stage, "cpu", measure_seconds(partial(generate, count)), items=count)
