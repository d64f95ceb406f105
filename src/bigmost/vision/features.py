"""Compute one shard of a pool's features."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from bigmost.base.files import StrPath
from bigmost.base.hashing import hash_file
from bigmost.base.progress import Progress
from bigmost.config.features import Features
from bigmost.runtime.hardware import Hardware
from bigmost.vision.store import ShardedArray, write_array
from bigmost.vision.views import augment_images, sample_colour_permutations
lazy from bigmost.vision.backbones import Backbone
lazy from bigmost.vision.objects import describe_objects

# On a CPU, a batch should stay within the cache.
PIXELS_PER_BATCH = {"cpu": 2**18, "cuda": 2**24}


def create_encoder(
    features: Features, weights: StrPath | None, hardware: Hardware
) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function that maps images to a model's input features."""
    if features.objects:
        return describe_objects
    if not weights:
        return np.asarray
    backbone = Backbone(features, weights, hardware)
    return lambda images: backbone(torch.from_numpy(images)).cpu().numpy()


def write_shard(
    images: ShardedArray,
    features: Features,
    colours: Sequence[str],
    weights: StrPath | None,
    hardware: Hardware,
    shard: int,
    shards: int,
    path: StrPath,
) -> None:
    """Write the features of every view of the shard's fraction of the images."""
    scenes = np.array_split(np.arange(len(images)), shards)[shard]
    permutations = sample_colour_permutations(len(images), features.views, len(colours))
    encode = create_encoder(features, weights, hardware)
    pixels = PIXELS_PER_BATCH[hardware.device.type if weights else "cpu"]
    batch = max(1, pixels // features.pixels**2 // features.views)

    def compute_chunks() -> Iterator[tuple[int, np.ndarray]]:
        progress = Progress(len(scenes), "scenes")
        for start in range(0, len(scenes), batch):
            batch_scenes = scenes[start : start + batch]
            augmented = augment_images(images[batch_scenes], permutations[batch_scenes], colours)
            yield start * features.views, encode(augmented)
            progress.update(start + len(batch_scenes))

    record = features.model_dump() | hardware.describe_device()
    if weights:
        record |= {"backbone_file": str(weights), "backbone_sha256": hash_file(weights)}
    write_array(compute_chunks(), len(scenes) * features.views, path, **record)
