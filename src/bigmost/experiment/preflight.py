"""Checks that stop a run before its first job."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from bigmost.base.errors import InputError
from bigmost.specs.paths import RESULTS
from bigmost.specs.runs import RunSpec
from bigmost.specs.spec import Spec

DISK_MARGIN_BYTES = 50 * 10**6
CHECKPOINT_COPIES = 4
"""A checkpoint holds the weights, the best weights and the optimiser's two moments."""


@cache
def lock_project() -> BaseFileLock:
    """Take a lock that ends with this process, so that a kill leaves no stale lock."""
    lock = FileLock(".snakemake/bigmost.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is working in {Path.cwd()}; wait for it to end") from None
    return lock


def check_disk(scheduled: Sequence[Spec]) -> None:
    weights = max((spec.disk_bytes for spec in scheduled if isinstance(spec, RunSpec)), default=0)
    # A checkpoint is written before the previous one is removed.
    needed = DISK_MARGIN_BYTES + 2 * CHECKPOINT_COPIES * weights
    needed += sum(spec.disk_bytes for spec in scheduled)
    free = shutil.disk_usage(RESULTS if Path(RESULTS).exists() else ".").free
    if needed > free:
        raise InputError(
            f"this run needs {needed / 1e9:.2f} GB under results/, but {free / 1e9:.2f} GB is free"
        )
