"""One training run, from cached features to weights and a provenance record."""

import platform
import time
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import torch

from bigmost.config.recipe import Recipe
from bigmost.locations import VERSION, get_commit
from bigmost.runtime.hardware import Hardware
from bigmost.training.checkpoints import Checkpoint
from bigmost.training.data import Dataset, Images
from bigmost.training.loop import fit_model
from bigmost.training.vocabulary import Vocabulary
from bigmost.training.weights import Learner, create_learner
from bigmost.vision.store import ShardedArray
from bigmost.vision.views import augment_examples

RECORD_FORMAT_VERSION = 1
CALIBRATION_CELLS = 50_000
MAX_PRECOMPUTED_BYTES = 2**29


def train_model(
    recipe: Recipe,
    training: tuple[ShardedArray, pd.DataFrame],
    validation: tuple[ShardedArray, pd.DataFrame],
    colours: Sequence[str],
    seed: int,
    hardware: Hardware,
    checkpoint: Checkpoint | None = None,
) -> tuple[Learner, dict[str, Any]]:
    started = time.monotonic()
    examples = augment_examples(training[1], recipe.features.views, colours)
    vocabulary = Vocabulary(examples["sentence"].unique())
    data = Dataset(Images(training[0], hardware), examples, vocabulary)
    validation_data = Dataset(
        Images(validation[0], hardware), augment_examples(validation[1]), vocabulary
    )

    torch.manual_seed(seed)
    learner = create_learner(recipe, vocabulary)
    rows, columns, _ = recipe.features.shape
    sample = np.random.default_rng(seed).choice(
        data.image, CALIBRATION_CELLS // (rows * columns) + 1
    )
    learner.model.to(hardware.device).calibrate(data.images[sample])
    transform = learner.model.get_fixed_transform()
    for images in (data.images, validation_data.images):
        if transform and images.store.nbytes <= MAX_PRECOMPUTED_BYTES:
            images.precompute_transform(transform)
    history = fit_model(learner.model, data, validation_data, recipe.training, seed, checkpoint)

    best = max(reversed(history), key=lambda epoch: epoch["validation_accuracy"])
    return learner, {
        "format_version": RECORD_FORMAT_VERSION,
        "best_epoch": best["epoch"],
        "validation_accuracy": best["validation_accuracy"],
        "validation_items": len(validation_data),
        "parameters": sum(parameter.numel() for parameter in learner.model.parameters()),
        "seconds": round(time.monotonic() - started, 1),
        "hardware": hardware.describe_device(),
        "features": training[0].records,
        "versions": {"bigmost": VERSION, "python": platform.python_version()}
        | {name: version(name) for name in ("torch", "numpy", "pandas")},
        "commit": get_commit(),
        "history": history,
    }
