"""One shard of a pretrained model's answers. An interrupted shard resumes."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from bigmost.base.files import write_text
from bigmost.base.progress import Progress
from bigmost.config.systems import System
from bigmost.locations import VERSION
from bigmost.runtime.hardware import Hardware
from bigmost.scenes.records import BLANK_SCENE
from bigmost.scenes.render import render_scenes
from bigmost.systems.scorer import Scorer
from bigmost.vision.image_files import read_images

RECORD_FORMAT_VERSION = 1
QUESTION_COLUMNS = ["kind", "test_set", "item", "scene", "sentence", "answer"]

log = logging.getLogger(__name__)


def select_shard(questions: pd.DataFrame, index: int, count: int) -> pd.DataFrame:
    return questions[pd.factorize(questions["scene"])[0] % count == index]


def iterate_images(
    questions: pd.DataFrame, scenes: np.ndarray, image_files: Path | None, pixels: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each scene's index and its image: the released one if there is one, else rendered."""
    shown = questions[questions["scene"] != BLANK_SCENE].drop_duplicates("scene")
    if (questions["scene"] == BLANK_SCENE).any():
        yield BLANK_SCENE, np.zeros((pixels, pixels, 3), np.uint8)
    indices = shown["scene"].tolist()
    if image_files:
        for position, images in read_images(image_files, shown["picture"].tolist(), pixels):
            yield indices[position], images[0]
    else:
        yield from ((index, render_scenes(scenes[[index]], pixels)[0]) for index in indices)


def answer_questions(
    scorer: Scorer,
    templates: dict[str, str],
    questions: pd.DataFrame,
    images: Iterator[tuple[int, np.ndarray]],
    checkpoint: Path,
) -> pd.DataFrame:
    """Return a row for each question and prompt, with its `probability` and `answer_mass`."""
    rows = questions[QUESTION_COLUMNS].merge(pd.Series([*templates], name="prompt"), how="cross")
    texts = [
        templates[name].replace("{sentence}", sentence.removesuffix("."))
        for name, sentence in zip(rows["prompt"], rows["sentence"], strict=True)
    ]
    prompts = pd.Series(texts).groupby(rows["scene"]).unique()
    scores = _read_checkpoint(checkpoint)
    progress = Progress(len(prompts), "images")
    with checkpoint.open("a") as file:
        for scene, image in images:
            if scene not in scores:
                values = scorer.score_prompts(Image.fromarray(image), prompts[scene]).tolist()
                scores[scene] = dict(zip(prompts[scene], values, strict=True))
                print(json.dumps([scene, scores[scene]]), file=file, flush=True)
                progress.update(len(scores))
    yes, no = np.transpose([scores[s][text] for s, text in zip(rows["scene"], texts, strict=True)])
    return rows.assign(probability=yes / (yes + no), answer_mass=yes + no)


def _read_checkpoint(path: Path) -> dict[int, dict[str, list[float]]]:
    """Return the scores by scene and prompt, and drop any line that a kill has truncated."""
    scores: dict[int, dict[str, list[float]]] = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):
            scores.update([json.loads(line)])
    write_text("".join(f"{json.dumps(entry)}\n" for entry in scores.items()), path)
    if scores:
        log.info(f"resuming after {len(scores):,} images")
    return scores


def describe_system(options: System, commit: str | None, hardware: Hardware) -> dict[str, Any]:
    return {
        "format_version": RECORD_FORMAT_VERSION,
        **options.model_dump(mode="json", exclude={"answers"}),
        "commit": commit,
        "hardware": hardware.describe_device(),
        "versions": {"bigmost": VERSION} | {n: version(n) for n in ("torch", "transformers")},
    }
