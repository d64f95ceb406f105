"""Measure times and rates, for the rows of benchmarks/results.csv."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch.utils.flop_counter import FlopCounterMode

from bigmost.runtime.hardware import Hardware

MATRIX_SIDES = {"cpu": 2048, "cuda": 8192}


@dataclass
class Row:
    stage: str
    device: str
    seconds: float
    baseline_seconds: float | None = None
    """Only stages with fast paths to turn off have a baseline."""
    items: int | None = None
    share_of_peak: float | None = None


def measure_seconds(function: Callable[[], object], repeats: int = 1) -> float:
    return measure_alternately([function], repeats)[0]


def measure_alternately(functions: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Return the median times. The functions alternate, so that all run under the same load.

    Work that is repeated gets one untimed run first.
    """
    rounds = [[*map(_time_call, functions)] for _ in range(repeats + (repeats > 1))]
    return [*map(statistics.median, zip(*rounds[-repeats:], strict=True))]


def prepare_product(hardware: Hardware) -> Callable[[], object]:
    """Return a large matrix product, which runs at this precision's peak rate."""
    side = MATRIX_SIDES[hardware.device.type]
    matrix = torch.randn(side, side, device=hardware.device, dtype=hardware.dtype)
    return lambda: matrix @ matrix


def compute_peak_rate(hardware: Hardware, product_seconds: float) -> float:
    return 2 * MATRIX_SIDES[hardware.device.type] ** 3 / product_seconds


def count_operations(function: Callable[[], object]) -> int:
    with FlopCounterMode(display=False) as counter:
        function()
    return counter.get_total_flops()


def _time_call(function: Callable[[], object]) -> float:
    started = time.perf_counter()
    function()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started
