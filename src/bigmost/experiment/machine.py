"""The resources that each job requests, and the limits of the local machine."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import psutil

from bigmost.config.common import CommonConfig
from bigmost.runtime.gpus import GPU_SLOTS_VARIABLE, list_gpu_slots
from bigmost.runtime.job import PARENT_PID_VARIABLE

USABLE_MEMORY_FRACTION = 0.85
MAX_LOCAL_GPU_JOB_THREADS = 2
SUMMARY_RESOURCES = {"mem_mb": 1000, "runtime": 10}
ALLOCATOR_VARIABLES = {
    # By default glibc unmaps freed tensors, which causes page faults at each step.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Machine:
    def __init__(self, config: CommonConfig, on_cluster: bool) -> None:
        self.config, self.on_cluster = config, on_cluster
        self.gpus = [] if on_cluster or config.device == "cpu" else list_gpu_slots()
        if config.device == "cuda" and not (on_cluster or self.gpus):
            self.gpus = [os.environ.get("CUDA_VISIBLE_DEVICES", "0")]  # the job checks it

    def get_threads(self, stage: str, can_use_gpu: bool = True) -> int:
        threads = getattr(self.config.resources, stage).threads
        shares_cores = not self.on_cluster and "gpu" in self.get_resources(stage, can_use_gpu)
        return min(threads, MAX_LOCAL_GPU_JOB_THREADS) if shares_cores else threads

    def get_resources(self, stage: str, can_use_gpu: bool = True) -> dict[str, Any]:
        """Return the resources of a `summary` job, or of a stage in `resources`."""
        if stage == "summary":
            return SUMMARY_RESOURCES
        requested, slurm = getattr(self.config.resources, stage), self.config.slurm
        if self.on_cluster:
            gpu = (
                can_use_gpu
                and stage in ("features", "train", "pretrained")
                and self.config.device != "cpu"
            )
        else:
            gpu = can_use_gpu and stage != "data" and bool(self.gpus)
        resources = {
            "mem_mb": lambda wildcards, attempt: requested.mem_mb * attempt,
            "runtime": lambda wildcards, attempt: requested.minutes * attempt,
            # A resource and not a parameter, because where a job ran does not make it stale.
            "device": "cuda" if gpu else "cpu",
            "gpu": int(gpu),
            "slurm_account": slurm.account,
            "slurm_partition": (gpu and slurm.gpu_partition) or slurm.partition,
        }
        return {name: value for name, value in resources.items() if value}

    def get_limits(self) -> dict[str, int]:
        """Return the total resources available to local jobs."""
        process = psutil.Process()
        cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
        memory = psutil.virtual_memory().total
        if CGROUP_LIMIT.exists() and (limit := CGROUP_LIMIT.read_text().strip()).isdigit():
            memory = min(memory, int(limit))
        return {
            "_cores": cores or 1,
            "mem_mb": int(memory * USABLE_MEMORY_FRACTION / 1e6),
            "gpu": len(self.gpus),
        }

    def prepare_environment(self) -> None:
        """Set the environment variables that jobs inherit."""
        os.environ[PARENT_PID_VARIABLE] = str(os.getpid())
        os.environ[GPU_SLOTS_VARIABLE] = " ".join(self.gpus)
        # Otherwise pip omits from a conda environment what it finds in the user's site-packages.
        os.environ["PIP_IGNORE_INSTALLED"] = "1"
        os.environ.update(ALLOCATOR_VARIABLES | os.environ)
        # Snakemake does not quote this path in shell commands.
        if " " in sys.executable:
            sys.executable = shlex.quote(sys.executable)
