"""A split as a torch dataset."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from bigmost.base.files import StrPath
from bigmost.vision.store import ShardedArray

type Example = tuple[torch.Tensor, str, bool]


class SceneDataset(torch.utils.data.Dataset[Example]):
    """An item is an image from 0 to 1 with axes (RGB, row, column), a sentence, and its answer."""

    def __init__(self, examples: pd.DataFrame, images_path: StrPath) -> None:
        self.examples = examples
        self.images_path = images_path
        self._columns = [examples[name].tolist() for name in ("scene", "sentence", "answer")]

    @cached_property
    def _images(self) -> ShardedArray:
        return ShardedArray([self.images_path])

    def __getstate__(self) -> dict[str, Any]:
        """A loader's worker maps the file itself; pickling would copy all its images."""
        return {name: value for name, value in vars(self).items() if name != "_images"}

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Example:
        scene, sentence, answer = (column[index] for column in self._columns)
        image = torch.from_numpy(self._images[np.array([scene])][0])
        return image.permute(2, 0, 1) / 255, sentence, answer
