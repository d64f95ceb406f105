"""Input that the workflow rejects, and its resource limits."""

import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch
from filelock import FileLock

from bigmost.base.errors import InputError
from bigmost.experiment import preflight
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.experiment.machine import Machine
from bigmost.runtime.gpus import GPU_SLOTS_VARIABLE
from tests.projects import TINY, Project, run_cli
from tests.test_config import ALIAS_BOMB


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path, TINY)


def install_nvidia_smi(project):
    tool = project.directory / "nvidia-smi"
    tool.write_text("#!/bin/sh\necho GPU-a, 40000\necho GPU-b, 40000\n")
    tool.chmod(0o755)
    project.environment = {"PATH": f"{project.directory}:{os.environ['PATH']}"}


@pytest.mark.parametrize("name", ["2027_01_05", "0.10"])
def test_a_numeric_experiment_name_is_kept_as_typed(project, name):
    plan = project.run("-n", "record_config", "--config", f"experiment={name}")
    assert f"results/{name}/config.yaml" in plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nexperiment: x\t# y", "mine.yaml, line 2: found character '\\t'"),
        (ALIAS_BOMB, "the limit"),
    ],
    ids=["tab", "alias bomb"],
)
def test_a_configfile_is_checked_before_snakemake_reads_it(project, text, message):
    (project.directory / "mine.yaml").write_text(text)
    assert message in project.run_expecting_error("-n", "table1", "--configfile", "mine.yaml")


def test_a_bad_config_stops_the_run_with_one_message(project):
    assert (
        project.run_expecting_error("--config", "seeds=[1,1]")
        == "error: config key seeds: 1 is listed twice; list each once"
    )


def test_a_config_file_from_windows_works_on_the_command_line(project):
    text = "# mine\tonly\nseeds: [3, 4]\nmost:\n  ratios:\n    - 7:8\n"
    (project.directory / "mine.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    project.run("results/smoke/config.yaml", "--configfile", "mine.yaml")
    recorded = load_config([project.directory / "results/smoke/config.yaml"])
    assert (recorded.seeds, recorded.most.ratios) == ([3, 4], ["7:8"])


def test_a_file_that_the_config_does_not_call_for_is_rejected(project):
    message = project.run_expecting_error("results/smoke/size/runs/film/A/seed9/run.json")
    assert "no job for study size, model film, setting A, seed 9" in message


def test_a_second_run_in_the_same_directory_is_rejected(project):
    with FileLock(project.directory / ".snakemake/bigmost.lock"):
        assert "another run is working in" in project.run_expecting_error("table1")


def test_a_run_that_would_fill_the_disk_is_rejected(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**9))
    specs = list(Experiment(config).specs.values())
    preflight.check_disk([spec for spec in specs if "size-seen" in spec.outputs[0]])
    with pytest.raises(InputError, match=r"needs 2\.\d\d GB under results/, but 1\.00 GB is free"):
        preflight.check_disk([spec for spec in specs if "/size" in spec.outputs[0]])


def test_without_a_network_the_download_names_the_local_option(project):
    project.environment = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(project.directory / "empty")}
    output = project.run("results/cache/backbones/resnet18.safetensors", succeeds=False)
    assert re.search(r"cannot download resnet18 .*'backbone_weights: \{resnet18: FILE\}'", output)


def test_local_weights_replace_the_download(project, resnet18):
    project.configure(TINY | {"backbone_weights": {"resnet18": str(resnet18)}})
    jobs = project.count_scheduled_jobs("table1")
    assert (jobs["features"], jobs["download_backbone"]) == (7, 0)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
@pytest.mark.parametrize("device", ["cuda", "auto"])
def test_a_job_that_cannot_use_its_gpu_fails_with_the_remedy(project, device):
    project.configure(TINY | {"device": device})
    if device == "auto":
        install_nvidia_smi(project)
    output = project.run("results/smoke/most/runs/film/Q-half/seed0/run.json", succeeds=False)
    assert re.search(
        r"\[train .*\] error: this job was given a GPU, but .*driver.*device: cpu", output
    )


def test_resources_are_capped_at_the_machine_limits(project):
    output = project.run("results/smoke/config.yaml", "--cores", "999", "--jobs", "4")
    assert int(re.search(r"Provided cores: (\d+)", output)[1]) <= os.cpu_count()
    assert (
        int(re.search(r"Provided resources:.*mem_mb\D+(\d+)", output)[1])
        < psutil.virtual_memory().total / 1e6
    )


def test_cluster_jobs_request_their_stage_resources():
    machine = Machine(
        load_config(overrides={"slurm": {"partition": "c", "gpu_partition": "g"}}), on_cluster=True
    )
    asked = {
        stage: machine.get_resources(stage) for stage in ("data", "features", "train", "evaluate")
    }
    assert [(each.get("gpu"), each["slurm_partition"]) for each in asked.values()] == [
        (None, "c"),
        (1, "g"),
        (1, "g"),
        (None, "c"),
    ]
    assert Machine(load_config(overrides={"preset": "paper"}), True).get_threads("train") == 8
    assert [asked["train"][name](None, attempt=2) for name in ("mem_mb", "runtime")] == [6000, 120]


def test_local_jobs_spread_over_gpus_and_share_large_ones(project):
    install_nvidia_smi(project)
    assert re.search(r"Provided resources:.*gpu\D+6", project.run("results/smoke/config.yaml"))
    plan = project.configure({"preset": "smoke"}).run("--dry-run", "size")
    with_gpu = set(re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources:.*gpu=1", plan))
    assert with_gpu == {"features", "train", "evaluate"}
    assert "rule features_without_backbone" in plan

    job = "import os, bigmost.runtime.gpus as gpus; gpus.claim_gpu(); "
    job += "print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); input()"
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
        "cwd": project.directory,
    }
    jobs = [
        subprocess.Popen(
            [sys.executable, "-c", job],
            env=os.environ | {GPU_SLOTS_VARIABLE: "GPU-a GPU-b " * 3},
            **options,
        )
        for _ in range(2)
    ]
    claimed = {each.stdout.readline().strip() for each in jobs}
    for each in jobs:
        each.communicate("\n")
    assert claimed == {"GPU-a", "GPU-b"}


def test_init_does_not_overwrite_a_project(project):
    before = (project.directory / "config/config.yaml").read_text()
    result = run_cli("init", project.directory)
    assert (result.returncode, "already has Snakefile" in result.stderr) == (1, True)
    assert (project.directory / "config/config.yaml").read_text() == before


@pytest.mark.slow
def test_jobs_that_do_not_fit_in_memory_together_run_one_at_a_time(project):
    project.configure(TINY | {"resources.data.mem_mb": psutil.virtual_memory().total // 10**6})
    output = project.run("--verbose", "--until", "size_scenes", "--", "table1")
    events = re.findall(r"(?m)^(?:localrule size_scenes|Finished .*size_scenes)", output)
    assert [event[0] for event in events] == ["l", "F"] * 7
