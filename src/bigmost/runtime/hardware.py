"""Resolve `device: auto` and `precision: auto` on this machine."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from bigmost.base.errors import InputError
from bigmost.runtime.gpus import Device, Precision, claim_gpu
from bigmost.runtime.recovery import OUT_OF_MEMORY_PATTERN


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def upload_array(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def describe_device(self) -> dict[str, str | int]:
        on_gpu = self.device.type == "cuda"
        return {
            "device": torch.cuda.get_device_name(self.device) if on_gpu else "cpu",
            "precision": str(self.dtype).removeprefix("torch."),
            "threads": torch.get_num_threads(),
        }


def choose_hardware(
    device: Device = "auto", precision: Precision | Literal["float16"] = "auto"
) -> Hardware:
    has_gpu = device == "cuda" or (device == "auto" and torch.cuda.is_available())
    if has_gpu:
        claim_gpu()
        _check_gpu()
        # By default, cuDNN rounds float32 to TF32's 10-bit mantissa.
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    if precision == "auto":
        precision = "bfloat16" if _is_bfloat16_faster(has_gpu) else "float32"
    return Hardware(torch.device("cuda" if has_gpu else "cpu"), getattr(torch, precision))


def _check_gpu() -> None:
    """Run a kernel: torch.cuda.is_available() is true for a GPU that this build has none for."""
    try:
        (torch.ones(1, device="cuda") + 1).item()
    except (AssertionError, RuntimeError) as error:
        if OUT_OF_MEMORY_PATTERN.search(str(error)):
            raise
        raise InputError(
            f"this job was given a GPU, but torch {torch.__version__} cannot use it "
            f"({str(error).strip().partition('\n')[0]}); {_suggest_remedy()}, or set 'device: cpu'"
        ) from error


def _suggest_remedy() -> str:
    if not torch.version.cuda:
        return "install a CUDA build of torch"
    if not torch.cuda.is_initialized():
        return f"check that the node has a GPU and an NVIDIA driver for CUDA {torch.version.cuda}"
    major, minor = torch.cuda.get_device_capability()
    return (
        f"{torch.cuda.get_device_name()} is sm_{major}{minor} and this build covers "
        f"{', '.join(torch.cuda.get_arch_list())}, so install one that covers it"
    )


def _is_bfloat16_faster(on_gpu: bool) -> bool:
    """Emulated bfloat16 is slower than float32, and so is Intel's AVX-512 version without AMX."""
    if on_gpu:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    is_intel = "Intel" in capabilities.get("cpu_name", "")
    return bool(capabilities.get("amx_bf16" if is_intel else "avx512_bf16"))
