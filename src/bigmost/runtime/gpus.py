"""List local GPUs without importing torch, and assign them to jobs."""

import fcntl
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "float32", "bfloat16"]

GPU_SLOTS_VARIABLE = "BIGMOST_LOCAL_GPUS"
"""Holds the GPU of each slot of a local run. On a cluster, the scheduler assigns GPUs."""
EXCLUSIVE_VARIABLE = "BIGMOST_EXCLUSIVE_GPU"
"""If it is set, a job waits until it has its GPU to itself."""
MEBIBYTES_PER_JOB = 12_000
"""Jobs share a large GPU, which is otherwise idle while each starts, validates and saves."""
LOCK_DIRECTORY = Path(".snakemake")
DEVICE_DIRECTORY = Path("/dev")


def list_gpu_slots() -> list[str]:
    """List each GPU once per job that fits in its memory, in round-robin order."""
    device_count = len(list(DEVICE_DIRECTORY.glob("nvidia[0-9]*")))
    memory = _query_memory() or dict.fromkeys(map(str, range(device_count)), "unknown")
    if not memory:
        return []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(memory)).split(",")
    min_memory = min((int(size) for size in memory.values() if size.isdigit()), default=0)
    # A MIG instance has less memory than nvidia-smi reports for its GPU.
    jobs_per_gpu = (
        1 if any("MIG" in gpu for gpu in allowed) else max(1, min_memory // MEBIBYTES_PER_JOB)
    )
    return [gpu for gpu in allowed if gpu and gpu != "-1"] * jobs_per_gpu


def _query_memory() -> dict[str, str]:
    """Return the mebibytes of each GPU by UUID, if nvidia-smi works."""
    if not shutil.which("nvidia-smi"):
        return {}
    query = ["nvidia-smi", "--query-gpu=uuid,memory.total", "--format=csv,noheader,nounits"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False)
    lines = [] if listing.returncode else listing.stdout.splitlines()
    return dict(line.split(", ") for line in lines)


def claim_gpu() -> None:
    """Lock a free slot and set CUDA_VISIBLE_DEVICES to its GPU. Call it before CUDA starts."""
    slots = os.environ.get(GPU_SLOTS_VARIABLE, "").split()
    for index, gpu in enumerate(slots):
        with suppress(BlockingIOError):
            _lock_until_exit(f"gpu-slot{index}", fcntl.LOCK_EX | fcntl.LOCK_NB)
            mode = fcntl.LOCK_EX if EXCLUSIVE_VARIABLE in os.environ else fcntl.LOCK_SH
            _lock_until_exit(f"gpu{slots.index(gpu)}", mode)
            os.environ["CUDA_VISIBLE_DEVICES"] = gpu
            return


def _lock_until_exit(name: str, mode: int) -> None:
    LOCK_DIRECTORY.mkdir(exist_ok=True)
    fcntl.flock(os.open(LOCK_DIRECTORY / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o666), mode)
