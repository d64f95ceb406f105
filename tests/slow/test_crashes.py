import os
import random
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest

from tests.projects import Project, wait_until

pytestmark = pytest.mark.slow

KILLS = 20
CONFIG = {
    "preset": "smoke",
    "device": "cpu",
    "size": {"settings": ["A", "H"], "models": ["film"], "training": {"steps_per_epoch": 1500}},
    "most": {"models": ["film"], "layouts": ["random"], "training": {"steps_per_epoch": 200}},
}


def read_outputs(project):
    results = project.directory / "results/smoke"
    paths = [
        path
        for suffix in ("csv", "md", "tex", "safetensors")
        for path in results.rglob(f"*.{suffix}")
    ]
    return {str(path.relative_to(results)): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("uninterrupted"), CONFIG)
    started = time.monotonic()
    project.run()
    return SimpleNamespace(outputs=read_outputs(project), seconds=time.monotonic() - started)


def test_kills_at_random_moments_change_no_weight_and_no_table(tmp_path, uninterrupted):
    project, rng = Project.create(tmp_path, CONFIG), random.Random(0)
    kills = resumed = 0
    while kills < KILLS:
        shutil.rmtree(tmp_path / "results", ignore_errors=True)
        while True:
            with (tmp_path / "output.txt").open("w") as output:
                run = project.start(stdout=output, start_new_session=True)
            try:
                status = run.wait(
                    rng.uniform(0.5, uninterrupted.seconds / 5) if kills < KILLS else None
                )
                assert status == 0, (tmp_path / "output.txt").read_text()[-5000:]
                break
            except subprocess.TimeoutExpired:
                # Every other kill takes only Snakemake, and leaves its jobs as orphans.
                (os.kill if kills % 2 else os.killpg)(run.pid, signal.SIGKILL)
                run.wait()
                kills += 1
        assert read_outputs(project) == uninterrupted.outputs
        resumed += sum(
            log.read_text().count("resuming at")
            for log in tmp_path.glob("results/*/logs/train/**/*.log")
        )
    assert resumed > 0


def test_a_run_resumes_after_a_full_disk(tmp_path, uninterrupted):
    assert os.geteuid() == 0, "mounting a small disk needs root"
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk], check=True)
    try:
        project = Project.create(disk, CONFIG)
        with (tmp_path / "output.txt").open("w") as output:
            run = project.start(stdout=output)
        wait_until(lambda: list(disk.glob("results/_store/*/*/*/*/*/checkpoint.pt")), 300)
        subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k"], capture_output=True)
        assert run.wait(300) != 0
        assert "No space left on device" in (tmp_path / "output.txt").read_text()
        assert "GB is free" in project.run_expecting_error()

        (disk / "filler").unlink()
        project.run()
        assert read_outputs(project) == uninterrupted.outputs
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
