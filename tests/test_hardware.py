import subprocess
import sys
from unittest import mock

import pytest
import torch

from bigmost.base.errors import InputError
from bigmost.experiment.config import load_config
from bigmost.experiment.machine import Machine
from bigmost.runtime import gpus
from bigmost.runtime.hardware import choose_hardware
from tests.projects import wait_until


@pytest.mark.parametrize(
    ("capabilities", "expected"),
    [
        ({"cpu_name": "AMD EPYC", "avx512_bf16": True}, torch.bfloat16),
        ({"cpu_name": "AMD EPYC", "avx512_bf16": False}, torch.float32),
        ({"cpu_name": "Intel Xeon", "avx512_bf16": True, "amx_bf16": True}, torch.bfloat16),
        ({"cpu_name": "Intel Xeon", "avx512_bf16": True, "amx_bf16": False}, torch.float32),
        ({"cpu_name": "Apple M3"}, torch.float32),
    ],
)
def test_auto_precision_is_the_faster_one(monkeypatch, capabilities, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert choose_hardware("cpu", "auto").dtype == expected


def test_a_gpu_that_the_build_lacks_kernels_for_is_named():
    cuda = {"is_initialized": True, "get_device_capability": (7, 0), "get_device_name": "V100"}
    cuda |= {"get_arch_list": ["sm_75", "sm_80"]}
    with (
        mock.patch("torch.ones", side_effect=RuntimeError("CUDA error: no kernel image")),
        mock.patch("torch.version.cuda", "13.0"),
        mock.patch.multiple(torch.cuda, **{n: mock.Mock(return_value=v) for n, v in cuda.items()}),
        pytest.raises(InputError, match=r"no kernel image.*V100 is sm_70 .* covers sm_75, sm_80"),
    ):
        choose_hardware("cuda")


def test_float32_on_a_gpu_turns_tf32_off(monkeypatch):
    monkeypatch.setattr("bigmost.runtime.hardware._check_gpu", lambda: None)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    choose_hardware("cuda", "float32")
    assert not torch.backends.cudnn.allow_tf32


@pytest.mark.parametrize(
    ("device", "device_files", "limit"), [("auto", 2, 2), ("auto", 0, 0), ("cuda", 0, 1)]
)
def test_gpu_jobs_are_limited_without_nvidia_smi(
    monkeypatch, tmp_path, device, device_files, limit
):
    for name in ("nvidiactl", *(f"nvidia{index}" for index in range(device_files))):
        (tmp_path / name).touch()
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(gpus, "DEVICE_DIRECTORY", tmp_path)
    machine = Machine(load_config(overrides={"device": device}), on_cluster=False)
    assert machine.get_limits()["gpu"] == limit
    assert machine.get_resources("train")["device"] == ("cuda" if limit else "cpu")


JOB = """
import os, sys
from pathlib import Path
from bigmost.runtime import gpus, recovery

with recovery.recover_from_gpu_errors():
    gpus.claim_gpu()
    for variable, message in zip(sys.argv[1::2], sys.argv[2::2]):
        is_fast = variable not in os.environ
        with recovery.guard_fast_path(variable if is_fast and "memory" not in message else None):
            if is_fast or message.endswith("always"):
                raise RuntimeError(message)
    Path(f"done{len(sys.argv)}").touch()
    sys.stdin.read()
"""


@pytest.fixture
def start_job(tmp_path, monkeypatch):
    monkeypatch.setenv(gpus.GPU_SLOTS_VARIABLE, "GPU-a GPU-a")
    (tmp_path / "job.py").write_text(JOB)
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    return lambda *failures: subprocess.Popen([sys.executable, "job.py", *failures], **options)


def test_a_job_restarts_without_each_fast_path_that_fails(start_job):
    job = start_job("TORCH_COMPILE_DISABLE", "no compiler", "BIGMOST_NO_CUDA_GRAPHS", "capture")
    assert job.communicate()[1].count("restarting this job") == 2
    assert job.returncode == 0


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (["BIGMOST_NO_CUDA_GRAPHS", "a bug, always"], "RuntimeError: a bug"),
        ([gpus.EXCLUSIVE_VARIABLE, "CUDA out of memory, always"], "lower training.batch_size"),
    ],
)
def test_a_failure_that_recurs_ends_the_job(start_job, failure, message):
    errors = start_job(*failure).communicate()[1]
    assert errors.count("restarting this job") == 1
    assert message in errors.splitlines()[-1]


def test_a_job_that_runs_out_of_memory_waits_until_it_has_the_gpu_alone(start_job, tmp_path):
    other = start_job()
    wait_until((tmp_path / "done1").exists, 20)
    job = start_job(gpus.EXCLUSIVE_VARIABLE, "CUDA out of memory")
    assert "restarting this job" in job.stderr.readline()
    job.stdin.close()
    with pytest.raises(subprocess.TimeoutExpired):
        job.wait(1)
    other.communicate()
    assert job.wait(20) == 0
