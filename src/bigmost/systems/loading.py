"""Load an image-text-to-text model of transformers, or say why it cannot be loaded."""

import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil
import torch
from safetensors import safe_open
lazy import transformers

from bigmost.base.errors import InputError
from bigmost.base.files import wrap_read_errors
from bigmost.config.fields import require_known
from bigmost.config.systems import System
from bigmost.runtime.hardware import Hardware

MEMORY_MARGIN = 1.2
"""Activations and libraries take about a fifth as much again as the weights."""


def load_model(directory: Path, options: System, hardware: Hardware) -> tuple[Any, Any]:
    """Return the model and its processor."""
    if not find_spec("transformers"):
        raise InputError(f"{options.model} needs transformers: pip install 'bigmost[pretrained]'")
    transformers.logging.disable_progress_bar()
    _check_memory(directory, options, hardware)
    trust = {"trust_remote_code": options.trust_remote_code}
    try:
        processor = transformers.AutoProcessor.from_pretrained(directory, **trust)
        known = [*vars(processor), *getattr(processor, "image_processor", processor).to_dict()]
        require_known("processor option", options.processor, sorted(known))
        processor = transformers.AutoProcessor.from_pretrained(
            directory, **trust, **options.processor
        )
        model, loading = transformers.AutoModelForImageTextToText.from_pretrained(
            directory, dtype=hardware.dtype, output_loading_info=True, **trust
        )
    except InputError:
        raise
    except (ValueError, OSError) as error:
        remedy = "name an image-text-to-text model that transformers supports"
        if "trust_remote_code" in str(error):
            remedy = "it needs its own code, so read that and set 'trust_remote_code: true'"
        raise InputError(
            f"cannot load {options.model} ({str(error).splitlines()[0]}); {remedy}"
        ) from error
    if missing := sorted(loading["missing_keys"]):  # they would be left at random values
        raise InputError(f"{options.model} lacks the weights {missing[0]}; restore its files")
    return model.to(hardware.device).eval(), processor


def _check_memory(directory: Path, options: System, hardware: Hardware) -> None:
    if not (paths := sorted(directory.glob("[!.]*.safetensors"))):
        raise InputError(f"{options.model} has no .safetensors file; convert its weights to that")
    parameter_count = 0
    for path in paths:
        with wrap_read_errors(path, "restore it"), safe_open(path, "pt") as file:
            names = file.keys()
            parameter_count += sum(math.prod(file.get_slice(name).get_shape()) for name in names)
    needed = MEMORY_MARGIN * parameter_count * hardware.dtype.itemsize
    if hardware.device.type == "cuda":
        available: float = torch.cuda.mem_get_info()[1]
    else:
        job_limit = int(os.environ.get("SLURM_MEM_PER_NODE", 0)) * 2**20 or math.inf
        available = min(psutil.virtual_memory().available, job_limit)
    if needed > available:
        raise InputError(
            f"{options.model} needs {needed / 1e9:.1f} GB in {hardware.dtype}, but the "
            f"{hardware.device.type} has {available / 1e9:.1f} GB; set 'dtype: bfloat16', raise "
            "resources.pretrained.mem_mb on a cluster, or use a smaller model"
        )
