"""Examples as arrays, batched by indexing: there is no data loader."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import nn

from bigmost.base.seeding import create_rng
from bigmost.runtime.hardware import Hardware
from bigmost.training.vocabulary import Vocabulary
from bigmost.vision.store import ShardedArray

UPLOAD_ROWS = 1024


class Images:
    """A pool's pixels or features. They stay on the GPU if they take under half its free memory."""

    def __init__(self, store: ShardedArray | np.ndarray, hardware: Hardware) -> None:
        self.store, self.hardware = store, hardware
        self.resident: torch.Tensor | None = None
        if hardware.device.type == "cuda" and store.nbytes < torch.cuda.mem_get_info()[0] / 2:
            self.resident = hardware.upload_array(store[np.arange(1)]).new_empty(store.shape)
            for rows in self._split_rows():
                self.resident[rows[0] : rows[-1] + 1] = hardware.upload_array(store[rows])

    def _split_rows(self) -> list[np.ndarray]:
        return np.array_split(np.arange(len(self.store)), len(self.store) // UPLOAD_ROWS + 1)

    @torch.no_grad()
    def precompute_transform(self, transform: nn.Module) -> None:
        """Replace the images by `transform` of them, held in memory."""
        with self.hardware.autocast():
            self.resident = torch.cat([transform(self[rows]) for rows in self._split_rows()])

    def __getitem__(self, rows: np.ndarray) -> torch.Tensor:
        if self.resident is None:
            stored = self.hardware.upload_array(self.store[rows])
            # On a CPU, float16 converts to bfloat16 fastest through float32.
            stored = stored.float() if stored.is_cpu and stored.dtype == torch.float16 else stored
        else:
            stored = self.resident.index_select(0, self.hardware.upload_array(rows))
        values = stored.to(self.hardware.dtype)
        return values.div_(255) if stored.dtype == torch.uint8 else values


class Dataset:
    def __init__(self, images: Images, examples: pd.DataFrame, vocabulary: Vocabulary) -> None:
        """Take examples with the columns `image` (a row of `images`), `sentence` and `answer`."""
        self.images = images
        self.image = examples["image"].to_numpy()
        self.answer = examples["answer"].to_numpy(bool)
        self.sentence, distinct = pd.factorize(examples["sentence"])
        self.tokens = vocabulary.encode_sentences(distinct.tolist()).numpy()

    def __len__(self) -> int:
        return len(self.image)

    def get_inputs(self, items: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """Return a model's arguments for items with axes (image, sentence)."""
        tokens = self.images.hardware.upload_array(self.tokens[self.sentence[items]])
        return self.images[self.image[items[:, 0]]], tokens

    def group_by_image(self, size: int, order: np.ndarray) -> np.ndarray:
        """Arrange all items in rows of `size` that share an image, repeating some to fill a row."""
        items = order[np.argsort(self.image[order], kind="stable")]
        _, first, count = np.unique(self.image[items], return_index=True, return_counts=True)
        rows = -(-count // size)
        image_index = np.repeat(np.arange(len(rows)), rows)
        row = np.arange(len(image_index)) - (np.cumsum(rows) - rows)[image_index]
        within = (row[:, None] * size + np.arange(size)) % count[image_index, None]
        return items[first[image_index, None] + within]

    def count_batches(self, images: int, sentences: int) -> int:
        return max(1, int((-(-np.bincount(self.image) // sentences)).sum()) // images)

    def iterate_batches(
        self, images: int, sentences: int, seed: int, start: int
    ) -> Iterator[np.ndarray]:
        """Yield shuffled batches indefinitely, from step `start` on.

        A pass drops its last, short batch, so batch norm never sees a batch of one.
        """
        per_pass = self.count_batches(images, sentences)
        completed, skipped = divmod(start, per_pass)
        while True:
            rng = create_rng(seed, "batches", completed)
            groups = rng.permutation(self.group_by_image(sentences, rng.permutation(len(self))))
            for batch in range(skipped, per_pass):
                yield groups[batch * images : (batch + 1) * images]
            completed, skipped = completed + 1, 0
