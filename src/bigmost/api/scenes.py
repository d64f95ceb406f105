"""Generate and show single scenes."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from bigmost.config.fields import require_known
from bigmost.experiment.config import STUDIES, load_config
from bigmost.scenes.records import convert_to_table
from bigmost.scenes.render import render_scenes


@dataclass(frozen=True)
class Scene:
    """A scene with a sentence about it. A notebook shows its image."""

    sentence: str
    answer: bool
    record: np.ndarray = field(repr=False)

    @property
    def objects(self) -> pd.DataFrame:
        """One row for each object. Lengths are fractions of the image's side."""
        return convert_to_table(self.record[None]).drop(columns="scene")

    def render_image(self, pixels: int = 512) -> Image.Image:
        return Image.fromarray(render_scenes(self.record[None], pixels)[0])

    def _repr_png_(self) -> bytes:
        self.render_image(256).save(buffer := io.BytesIO(), "png")
        return buffer.getvalue()


def generate_scene(
    study: str = "size", seed: int = 0, config: Mapping[str, Any] | None = None
) -> Scene:
    """Return a scene like the study's test scenes. `config` has keys to change, as in a file."""
    require_known("study", [study], STUDIES)
    record, example = STUDIES[study](load_config(overrides=config)).generate_example(seed)
    return Scene(example["sentence"], bool(example["answer"]), record)
