import re
import subprocess

import pytest

from tests.projects import wait_until

pytestmark = pytest.mark.slow

# One run is long enough to leave a checkpoint and be pre-empted. The node's GPUs are not real.
CONFIG = {
    "preset": "smoke",
    "device": "cpu",
    "slurm": {"partition": "plain", "gpu_partition": "accelerated"},
    "size.model_definitions.text-only.training.steps_per_epoch": 4000,
}
LONG_RUN = "size/text-only/H/seed0"


def list_submitted_jobs():
    listing = subprocess.check_output(["scontrol", "--oneliner", "show", "jobs"], text=True)
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in listing.splitlines()]


def list_long_run_attempts():
    return [
        job
        for job in list_submitted_jobs()
        if re.match(r"rule_train_.*text-only", job.get("Comment", ""))
    ]


def test_the_smoke_workflow_runs_on_slurm_and_resumes_a_preempted_job(cluster, install):
    project = install("wheel").configure(CONFIG)
    with (project.directory / "output.txt").open("w") as output:
        run = project.start("--profile", "slurm", stdout=output)
        try:
            checkpoint = f"results/_store/{LONG_RUN}/*/checkpoint.pt"
            wait_until(
                lambda: any(project.directory.glob(checkpoint)) or run.poll() is not None, 1200
            )
            urgent = ["sbatch", "-p", "urgent", "-c", "4", "-o", "/dev/null", "--wrap", "true"]
            subprocess.run([*urgent], check=True)
            assert run.wait(1200) == 0, (project.directory / "output.txt").read_text()[-5000:]
        finally:
            run.kill()

    assert len(project.read_table("smoke/size/table1.csv")) == 6
    assert len(project.read_table("smoke/most/table.csv")) == 36
    (log,) = project.directory.glob(f"results/smoke/logs/train/{LONG_RUN}/*.log")
    assert "resuming at step" in log.read_text()
    attempts = [
        (job["JobState"], job["MinMemoryNode"], job["TimeLimit"])
        for job in list_long_run_attempts()
    ]
    assert attempts == [("PREEMPTED", "1500M", "00:05:00"), ("COMPLETED", "3000M", "00:10:00")]


def test_gpus_go_to_the_jobs_that_use_them_and_an_unusable_one_fails_the_job(cluster, install):
    own = {"items": "config/examples/own-images/items.csv", "models": ["film", "degree"]}
    objects = {"backbone": None, "stage": None, "grid": None, "objects": True}
    degree = {"architecture": "degree", "components": None}
    own["model_definitions"] = {"degree": {"features": objects, "network": degree}}
    config = {"device": "auto", "studies": ["own"], "own": own, "resources.train.threads": 4}
    project = install("wheel").configure(CONFIG | config)
    project.run("--profile", "slurm", "--retries", "0", "--keep-going", succeeds=False)

    requests = {
        re.match(r"rule_(.*?)(_wildcards|$)", job["Comment"])[1]: (
            job["Partition"],
            "gpu" in job.get("TresPerJob", ""),
            job["NumCPUs"],
            job["JobState"],
        )
        for job in list_submitted_jobs()
    }
    assert requests == {
        "read_images": ("plain", False, "1", "COMPLETED"),
        "features_without_backbone": ("plain", False, "1", "COMPLETED"),
        "features": ("accelerated", True, "1", "FAILED"),
        "train": ("accelerated", True, "4", "FAILED"),
    }
    (log,) = project.directory.glob("results/smoke/logs/train/**/*.log")
    assert "this job was given a GPU, but" in log.read_text()
