"""Feature extraction, against timm's layers in float32.

Run as a program, this runs the baseline and prints a line, for each line of its input.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import torch
from safetensors.torch import load_file

from benchmarks.timing import (
    Row,
    compute_peak_rate,
    count_operations,
    measure_alternately,
    prepare_product,
)
from bigmost.config.backbones import create_backbone
from bigmost.config.features import Features
from bigmost.config.yaml_text import read_yaml
from bigmost.experiment.config import load_config
from bigmost.experiment.machine import ALLOCATOR_VARIABLES
from bigmost.locations import SHIPPED
from bigmost.runtime.hardware import choose_hardware
from bigmost.scenes.render import render_scenes
from bigmost.studies.size.sampling import generate_split
from bigmost.studies.size.world import Split
from bigmost.vision.download import download_backbone
from bigmost.vision.features import PIXELS_PER_BATCH, create_encoder

SCENES = 320
WORKLOADS = {
    # ResNet-50 stands in for ResNet-101, whose stage 3 repeats the same block more often.
    "paper": {"preset": "paper", "size.features.backbone": "resnet50"},
    "compact": {},
    "dinov2": read_yaml(SHIPPED / "config/examples/dinov2.yaml"),
}
HARDWARE = choose_hardware()
DEVICE = HARDWARE.device


def time_features(directory: Path) -> Iterator[Row]:
    for name in WORKLOADS:
        features, images = create_workload(name)
        weights = directory / f"{features.backbone}.safetensors"
        download_backbone(str(features.backbone), weights)
        plain = prepare_plain(features, images, weights)
        operations = count_operations(plain)
        with start_stock_baseline(name, weights) as stock:
            functions = prepare_tuned(features, images, weights), plain, stock
            seconds, *baselines, product_seconds = measure_alternately(
                [*functions, prepare_product(HARDWARE)], 5
            )
        fraction = operations / seconds / compute_peak_rate(HARDWARE, product_seconds)
        for suffix, baseline in zip(("", "-stock"), baselines, strict=True):
            stage = f"features-{name}{suffix}"
            yield Row(stage, DEVICE.type, seconds, baseline, len(images), fraction)


@contextmanager
def start_stock_baseline(name: str, weights: Path) -> Iterator[Callable[[], object]]:
    """Yield a function that runs the baseline in a process without our allocator settings."""
    command = [sys.executable, "-u", "-m", "benchmarks.features", name, str(weights)]
    environment = {k: value for k, value in os.environ.items() if k not in ALLOCATOR_VARIABLES}
    with Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, env=environment) as process:

        def request_run() -> None:
            assert process.stdin and process.stdout
            process.stdin.write(b"\n")
            if not process.stdout.readline():
                raise RuntimeError(f"the baseline of {name} exited with status {process.wait()}")

        yield request_run


def create_workload(name: str) -> tuple[Features, np.ndarray]:
    size = load_config(overrides=WORKLOADS[name]).size
    scenes, _ = generate_split(Split(name="bench", seed=12345, world=size.scenes, items=SCENES))
    count = 2**22 // size.features.pixels**2 if DEVICE.type == "cpu" else SCENES
    return size.features, render_scenes(scenes[:count], size.features.pixels)


def prepare_tuned(features: Features, images: np.ndarray, weights: Path) -> Callable[[], object]:
    encode = create_encoder(features, weights, HARDWARE)
    batch = PIXELS_PER_BATCH[DEVICE.type] // features.pixels**2
    batches = np.split(images, range(batch, len(images), batch))
    return lambda: [encode(each) for each in batches]


def prepare_plain(features: Features, images: np.ndarray, weights: Path) -> Callable[[], object]:
    model = create_backbone(
        str(features.backbone), features.stage, features.pixels, load_file(weights)
    ).to(DEVICE)
    moments = [model.pretrained_cfg[name] for name in ("mean", "std")]
    mean, sd = torch.tensor(moments, device=DEVICE)[..., None, None]

    @torch.no_grad()
    def encode() -> None:
        for batch in torch.from_numpy(images).split(64):
            model((batch.to(DEVICE).permute(0, 3, 1, 2).contiguous() / 255 - mean) / sd)[0].cpu()

    return encode


if __name__ == "__main__":
    run_baseline = prepare_plain(*create_workload(sys.argv[1]), Path(sys.argv[2]))
    for _ in sys.stdin:
        run_baseline()
        print()
