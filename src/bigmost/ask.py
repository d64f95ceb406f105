"""Run a trained model on any image and sentences."""

from collections.abc import Iterable, Sequence
from itertools import batched
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, read_json
from bigmost.base.hashing import hash_file
from bigmost.runtime.hardware import choose_hardware
from bigmost.specs.paths import BACKBONE, RECORD, WEIGHTS
from bigmost.systems.probes import embed_sentences
from bigmost.systems.trained import predict_answers
from bigmost.training.weights import load_learner
from bigmost.vision.download import fetch_hub_file
from bigmost.vision.features import PIXELS_PER_BATCH, create_encoder
from bigmost.vision.image_files import ImageSource, load_image


class TrainedRun:
    def __init__(self, run: StrPath, backbone: StrPath | None = None) -> None:
        """Load a run's directory, such as results/compact/size/runs/film/H/seed0.

        Args:
            backbone: The backbone's weights, if they have moved since training.
        """
        directory = Path(run).parent if Path(run).name in (WEIGHTS, RECORD) else Path(run)
        if not (directory / WEIGHTS).is_file():
            raise InputError(
                f"there is no {WEIGHTS} in '{directory}'; name a run's directory, such as "
                "results/compact/size/runs/film/H/seed0"
            )
        self.learner = load_learner(directory / WEIGHTS)
        self.hardware = choose_hardware("cpu")  # CUDA start-up would exceed the inference time
        features = self.learner.recipe.features
        weights = (
            _find_backbone_file(directory, features.backbone, backbone)
            if features.backbone
            else None
        )
        self.encode = create_encoder(features, weights, self.hardware)

    def ask(self, image: ImageSource, *sentences: str) -> list[float]:
        """Return the probability that each sentence is true of the image."""
        return self._predict([image], np.zeros(len(sentences), int), sentences).tolist()

    def predict_probabilities(
        self, images: Iterable[ImageSource], sentences: str | Iterable[str]
    ) -> np.ndarray:
        """Return the probability that each image's sentence is true. One string serves for all."""
        if isinstance(images, str | PathLike | Image.Image):
            raise InputError("images must be a list; for one image, use ask(image, sentence)")
        images = list(images)
        sentences = [sentences] * len(images) if isinstance(sentences, str) else list(sentences)
        if len(images) != len(sentences):
            raise InputError(f"there are {len(images)} images, but {len(sentences)} sentences")
        size = max(1, PIXELS_PER_BATCH["cpu"] // self.learner.recipe.features.pixels**2)
        parts = [
            self._predict(
                batch, np.arange(len(batch)), sentences[index * size : (index + 1) * size]
            )
            for index, batch in enumerate(batched(images, size, strict=False))
        ]
        return np.concatenate([np.empty(0, np.float32), *parts])

    def embed_sentences(self, sentences: Iterable[str]) -> np.ndarray:
        """Return the sentence encoder's last states, with axes (sentence, unit)."""
        return embed_sentences(
            self.learner, [sentences] if isinstance(sentences, str) else [*sentences]
        )

    def _predict(
        self, images: Sequence[ImageSource], scenes: np.ndarray, sentences: Sequence[str]
    ) -> np.ndarray:
        side = self.learner.recipe.features.pixels
        features = self.encode(np.array([load_image(image, side) for image in images]))
        examples = pd.DataFrame(
            {"item": 0, "scene": scenes, "sentence": sentences, "answer": False}
        )
        answers = predict_answers(self.learner, features, examples, self.hardware)
        return answers["probability"].to_numpy()


def _find_backbone_file(run: Path, name: str, explicit_path: StrPath | None) -> Path:
    """Find the backbone weights whose SHA-256 is recorded in the run's run.json."""
    record = read_json(run / RECORD, "keep it beside the weights")["features"][0]
    recorded_path = record.get("backbone_file", BACKBONE.format(backbone=name))
    candidates = [
        directory / recorded_path
        for directory in run.resolve().parents
        if (directory / recorded_path).is_file()
    ]
    path = Path(explicit_path or (candidates[0] if candidates else fetch_hub_file(name)))
    if hash_file(path) != record["backbone_sha256"]:
        raise InputError(
            f"{path} is not the {name} that this run was trained on ({recorded_path}); "
            "name that file with --backbone"
        )
    return path
