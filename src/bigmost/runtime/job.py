"""The wrapper around the library call of every workflow script."""

import gc
import inspect
import logging
import os
import pkgutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock
from pydantic import validate_call

from bigmost.base.errors import InputError
from bigmost.base.files import write_text
from bigmost.base.progress import START_MARKER
from bigmost.runtime.recovery import recover_from_gpu_errors
from bigmost.runtime.status import format_job_label

PARENT_PID_VARIABLE = "BIGMOST_PARENT_PID"
COMMAND_VARIABLE = "BIGMOST_COMMAND"
"""The report shows the user's command. It is no param, since another command reruns nothing."""


log = logging.getLogger("bigmost")


@contextmanager
def run_job(snakemake: Any) -> Iterator[None]:
    """Log, lock the job and verify its `sources`. On success, write its key file and exit."""
    gc.freeze()  # otherwise each full collection traverses all of torch's objects
    gc.enable()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    label = format_job_label(snakemake.rule, snakemake.wildcards)
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter(f"[{label}] %(message)s"))
    terminal.addFilter(lambda record: record.levelno >= logging.INFO and not record.exc_info)
    log.addHandler(terminal)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    try:
        with FileLock(f"{snakemake.log[0]}.lock"):
            file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.addHandler(file)
            log.debug(f"{START_MARKER} {label}")
            for source in snakemake.params.get("sources", []):
                source.verify_digest()
            with recover_from_gpu_errors():
                yield
            if key_file := snakemake.output.get("key_file"):
                write_text(snakemake.params.key, key_file)
            log.debug("done")
    except (InputError, OSError) as error:
        log.error(f"error: {error}")
        sys.exit(1)
    except Exception:
        log.exception("failed")
        raise
    # All outputs are written, and unloading torch would take a tenth of a short job.
    sys.stdout.flush()
    os._exit(0)


def call_function(params: Any, *inputs: Any) -> Any:
    """Call `params.function` with `inputs`, and the params that it names, cast to its types."""
    function = pkgutil.resolve_name(params.function)
    arguments = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in params.items()
        if name in inspect.signature(function).parameters
    }
    return validate_call(config={"arbitrary_types_allowed": True})(function)(*inputs, **arguments)


def _exit_with_parent() -> None:
    """A job that outlived a killed Snakemake would block or race with the next run."""
    try:
        while True:
            os.kill(int(os.environ[PARENT_PID_VARIABLE]), 0)
            time.sleep(0.5)
    except ProcessLookupError:
        os._exit(1)
