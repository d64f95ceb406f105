"""Restart a job after a GPU failure that a slower mode avoids.

A failed graph capture leaves CUDA's state undefined, so the job restarts as a new process. Training
then resumes from its checkpoint.
"""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bigmost.base.errors import InputError
from bigmost.runtime.gpus import EXCLUSIVE_VARIABLE

NO_COMPILE_VARIABLE = "TORCH_COMPILE_DISABLE"
NO_GRAPHS_VARIABLE = "BIGMOST_NO_CUDA_GRAPHS"
OUT_OF_MEMORY_PATTERN = re.compile(r"CUDA.* out of memory|CU(BLAS|DNN|SOLVER)_STATUS_\w*ALLOC")

log = logging.getLogger(__name__)


class FastPathError(Exception):
    """Its argument is the environment variable that turns the failed fast path off."""


@contextmanager
def guard_fast_path(variable: str | None) -> Iterator[None]:
    """Attribute any error to the fast path that `variable` turns off. A real bug then recurs."""
    try:
        yield
    except Exception as error:
        if variable is None or OUT_OF_MEMORY_PATTERN.search(str(error)):
            raise
        raise FastPathError(variable) from error


@contextmanager
def recover_from_gpu_errors() -> Iterator[None]:
    try:
        yield
    except FastPathError as error:
        _restart_with(str(error), f"a fast path failed ({_summarise_error(error.__cause__)})")
    except RuntimeError as error:
        if not OUT_OF_MEMORY_PATTERN.search(str(error)):
            raise
        if EXCLUSIVE_VARIABLE not in os.environ:
            _restart_with(EXCLUSIVE_VARIABLE, "the GPU is out of memory")
        raise InputError(
            f"the GPU is out of memory with no other job of this run on it "
            f"({_summarise_error(error)}); stop other programs that use it, lower "
            "training.batch_size, or set 'device: cpu'"
        ) from error


def _restart_with(variable: str, cause: str) -> None:
    log.warning(f"{cause}; restarting this job with {variable}=1")
    os.execve(sys.executable, sys.orig_argv, os.environ | {variable: "1"})


def _summarise_error(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition('\n')[0]}"
