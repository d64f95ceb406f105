"""Training steps and prediction, against the same with fast paths off."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import torch

from benchmarks.plain import PlainAdam
from benchmarks.timing import (
    Row,
    compute_peak_rate,
    count_operations,
    measure_alternately,
    prepare_product,
)
from bigmost.base.seeding import create_rng
from bigmost.config.recipe import Recipe
from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import Hardware, choose_hardware
from bigmost.studies.most import captioning
from bigmost.studies.most import sampling as most_sampling
from bigmost.studies.most.quantifiers import QUANTIFIERS
from bigmost.studies.most.world import TrainingScenes
from bigmost.studies.size import sampling as size_sampling
from bigmost.studies.size.world import Split
from bigmost.training.data import Dataset, Images
from bigmost.training.optimisers import Optimiser
from bigmost.training.predict import predict_probabilities
from bigmost.training.step import Stepper
from bigmost.training.vocabulary import Vocabulary
from bigmost.training.weights import create_learner
from bigmost.vision.views import augment_examples

SCENES = 320
SEED = 12345
PAPER_ITEMS = 8000


def time_networks() -> Iterator[Row]:
    hardware, config = choose_hardware(), load_config()
    split = Split(name="bench", seed=SEED, world=config.size.scenes, items=SCENES)
    _, size_examples = size_sampling.generate_split(split)
    pool = TrainingScenes(
        name="bench", seed=SEED, world=config.most.scenes, count=SCENES, overlap=0
    )
    quantifiers = list(QUANTIFIERS)
    each = config.most.captions_per_scene
    captions = captioning.sample_captions(
        most_sampling.generate_scenes(pool), pool.world, quantifiers, each, create_rng(SEED)
    )

    for preset in ("paper", "compact"):
        config = load_config(overrides={"preset": preset})
        for study, examples in (("size", size_examples), ("most", captions)):
            recipe = getattr(config, study).model_definitions["film"].recipe
            yield from time_model(f"{study}-{preset}", recipe, examples, hardware)


def time_model(
    name: str, recipe: Recipe, examples: pd.DataFrame, hardware: Hardware
) -> Iterator[Row]:
    float32, device = Hardware(hardware.device, torch.float32), hardware.device.type
    variants = [(float32, False), (hardware, True), *[(float32, True)] * (hardware != float32)]
    workloads = [Workload(recipe, examples, *variant) for variant in variants]
    operations = workloads[1].count_operations()
    # A GPU is timed over many steps, as it works on one while the next is prepared.
    step_count = 20 if recipe.network.state < 1000 or device == "cuda" else 1
    *times, product_seconds = measure_alternately(
        [*(partial(each.run_steps, step_count) for each in workloads), prepare_product(hardware)], 5
    )
    baseline, step, *float32_steps = (seconds / step_count for seconds in times)
    peak = compute_peak_rate(hardware, product_seconds)
    yield Row(f"{name}-step", device, step, baseline, share_of_peak=operations / step / peak)
    for seconds in float32_steps:
        yield Row(f"{name}-step-float32", device, seconds, baseline)
    baseline, seconds = measure_alternately([each.predict_items for each in workloads[:2]], 3)
    yield Row(f"{name}-predict", device, seconds, baseline)


class Workload:
    """A model with its data. The values do not change the time, so the features are random."""

    def __init__(
        self, recipe: Recipe, examples: pd.DataFrame, hardware: Hardware, fast: bool
    ) -> None:
        values = create_rng(SEED).integers(256, size=(SCENES, *recipe.features.shape), dtype="u1")
        images = Images(
            values.astype(np.float16) / 255 if recipe.features.backbone else values, hardware
        )
        if not fast:
            images.resident = None
        vocabulary = Vocabulary(examples["sentence"].unique())
        self.data, self.test_data = (
            Dataset(images, augment_examples(each), vocabulary)
            for each in (examples, examples.sample(128, random_state=0))
        )
        self.model = model = create_learner(recipe, vocabulary, fast_paths=fast).model
        model.to(hardware.device).calibrate(images[np.arange(64)])
        if fast and (transform := model.get_fixed_transform()):
            images.precompute_transform(transform)
        training = recipe.training
        # torch has no SOAP, so the baselines of `compact` use ours.
        optimiser_class = Optimiser if fast or training.optimiser != "adam" else PlainAdam
        steps = training.epochs * (training.steps_per_epoch or PAPER_ITEMS // training.batch_size)
        self.stepper = Stepper(model, optimiser_class(model, training), self.data, steps, fast)
        shape = training.batch_size, training.sentences_per_image
        self.batches = self.data.iterate_batches(*shape, SEED, 0)

    def count_operations(self) -> int:
        stepper = Stepper(self.model, self.stepper.optimiser, self.data, replay=False)
        return count_operations(lambda: stepper(next(self.batches)))

    def run_steps(self, count: int) -> None:
        for items in islice(self.batches, count):
            self.stepper(items)

    def predict_items(self) -> None:
        predict_probabilities(self.model, self.test_data)
