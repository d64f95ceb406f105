"""A pretrained model with three prompts, against a plain loop over `transformers`."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from PIL import Image

from benchmarks.timing import Row, measure_alternately
from bigmost.config.systems import System
from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import choose_hardware
from bigmost.scenes.render import render_scenes
from bigmost.studies.size.sampling import generate_split
from bigmost.studies.size.world import Split
from bigmost.systems.hub import fetch_model
from bigmost.systems.loading import load_model
from bigmost.systems.scorer import Scorer

SYSTEM = System(
    model="HuggingFaceTB/SmolVLM-256M-Instruct", processor={"do_image_splitting": False}
)
ITEM_COUNT = 6
MAX_DIFFERENCE = 0.01

type Workload = list[tuple[Image.Image, list[str]]]


def time_pretrained() -> Iterator[Row]:
    """Each image has one sentence, which is the worst case for sharing its encoding."""
    hardware = choose_hardware()
    model, processor = load_model(fetch_model(str(SYSTEM.model), "main", False), SYSTEM, hardware)
    scorer, workload = Scorer(model, processor, SYSTEM.words), create_workload()
    results: list[list[object]] = [[], []]

    def score_next(score: Callable[..., object], scores: list[object]) -> None:
        scores.append(score(*workload[len(scores)]))

    functions = partial(score_plainly, scorer), scorer.score_prompts
    # The first image is the untimed run.
    plain, tuned = measure_alternately(
        [partial(score_next, *pair) for pair in zip(functions, results, strict=True)],
        ITEM_COUNT - 1,
    )
    expected, actual = (each[..., 0] / each.sum(axis=-1) for each in map(np.array, results))
    difference = np.abs(actual - expected).max()
    assert difference < MAX_DIFFERENCE, f"probabilities differ by {difference}"
    yield Row("pretrained", hardware.device.type, tuned, plain, 1)


def create_workload() -> Workload:
    split = Split(name="bench", seed=12345, world=load_config().size.scenes, items=80)
    scenes, examples = generate_split(split)
    images = map(Image.fromarray, render_scenes(scenes[:ITEM_COUNT], 512))
    return [
        (image, [template.format(sentence=sentence) for template in SYSTEM.prompts.values()])
        for image, sentence in zip(images, examples["sentence"], strict=False)
    ]


@torch.inference_mode()
def score_plainly(scorer: Scorer, image: Image.Image, prompts: list[str]) -> list[list[float]]:
    logits = [scorer.model(**scorer.prepare_inputs(image, each)).logits[0, -1] for each in prompts]
    return [[row.softmax(-1)[tokens].sum().item() for tokens in scorer.tokens] for row in logits]
