"""Finished runs and users' files survive changes, interruptions and corruption."""

import json
import os
import signal
import subprocess
import sys
import tarfile
from functools import partial

import pytest
import yaml

from bigmost.ask import TrainedRun
from bigmost.locations import SHIPPED
from tests.projects import SMOKE, Project, run_cli, wait_until

RUN = "results/smoke/size/runs/film/A/seed0"
STORED_RUNS = "results/_store/size/film/A/seed0/*"
OTHER_RATE = SMOKE | {"size.training.learning_rate": 1e-3}


def read_learning_rate(project):
    record = json.loads((project.directory / RUN / "run.json").read_text())
    return record["recipe"]["training"]["learning_rate"]


def test_changing_a_value_back_trains_nothing_and_only_clean_deletes_a_run(smoke_copy):
    project, original = smoke_copy, smoke_copy.read_files(f"{RUN}/**/*")
    fewer_tests = OTHER_RATE | {"size.datasets.8K.tests": ["seen"]}
    project.configure(fewer_tests).run(f"{RUN}/run.json")
    assert read_learning_rate(project) == 1e-3
    assert not (project.directory / RUN / "predictions/hard.csv").exists()

    assert "train" not in project.configure(SMOKE).count_scheduled_jobs()
    project.run(f"{RUN}/run.json")
    assert project.read_files(f"{RUN}/**/*") == original

    key = json.loads((project.directory / RUN / "run.json").read_text())["key"]
    (unused,) = (path for path in project.directory.glob(STORED_RUNS) if path.name != key)
    (unused / "notes.txt").write_text("mine")
    (project.directory / "results/cache/backbones/mine.safetensors").write_text("mine")
    before = project.read_files("results/**/*")
    assert f"{unused.name}/weights.safetensors" in run_cli("clean", cwd=project.directory).stdout
    assert project.read_files("results/**/*") == before
    run_cli("clean", "--delete", cwd=project.directory)
    assert {
        unused in path.parents for path in before.keys() - project.read_files("results/**/*")
    } == {True}
    assert [path.name for path in unused.iterdir()] == ["notes.txt"]


def start_training(project, config):
    # A shell's background jobs ignore SIGINT, and children inherit that.
    reset_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"start_new_session": True, "preexec_fn": reset_sigint}
    process = project.configure(config).start(f"{RUN}/run.json", **options)
    wait_until(lambda: len(list(project.directory.glob(STORED_RUNS))) == 2, timeout=60)
    return process


def test_an_interrupt_after_a_mistyped_value_loses_nothing(smoke_copy):
    original = smoke_copy.read_files(f"{RUN}/**/*")
    process = start_training(smoke_copy, SMOKE | {"size.training.epochs": 2000})
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert smoke_copy.read_files(f"{RUN}/**/*") == original
    assert "Nothing to be done" in smoke_copy.configure(SMOKE).run()


def test_a_job_rejects_source_that_was_edited_after_its_key_was_computed(smoke_copy):
    process = start_training(smoke_copy, OTHER_RATE)
    smoke_copy.edit_file("src/bigmost/systems/trained.py", "probability=0.0", "probability=0.5")
    assert "evaluate.py or a file that it uses has changed" in process.communicate()[0]
    assert read_learning_rate(smoke_copy) == 4.5e-3


def test_the_smoke_preset_does_not_replace_real_results(smoke_copy):
    # Smoke's values under another preset stand in for real results, and are in the store.
    config = yaml.safe_load((smoke_copy.directory / "results/smoke/config.yaml").read_text())
    smoke_copy.configure(config | {"preset": "compact", "experiment": "real"}).run("table1")
    original = smoke_copy.read_files("results/real/**/*")
    assert "results/real-smoke/size/table1.csv" in smoke_copy.run(
        "table1", "--config", "preset=smoke"
    )
    assert smoke_copy.read_files("results/real/**/*") == original


def test_a_forced_run_does_not_overwrite_the_store(smoke_copy):
    (weights,) = smoke_copy.directory.glob(f"{STORED_RUNS}/weights.safetensors")
    inode = weights.stat().st_ino
    assert "rule train" not in smoke_copy.run(f"{RUN}/run.json", "--forceall", "--verbose")
    target = weights.relative_to(smoke_copy.directory)
    assert "is already complete" in smoke_copy.run(target, "--force")
    assert weights.stat().st_ino == inode


@pytest.mark.parametrize("pattern", [f"{RUN}/weights.safetensors", "results/_store/size/film/A"])
def test_a_deleted_copy_is_restored_from_the_other(smoke_copy, pattern):
    weights = smoke_copy.read_files("results/**/weights.safetensors")
    subprocess.run(["rm", "-r", smoke_copy.directory / pattern], check=True)
    assert "rule train" not in smoke_copy.run("results/smoke/size/table1.csv", "--verbose")
    assert smoke_copy.read_files("results/**/weights.safetensors") == weights


def test_a_corrupt_stored_file_is_named_and_retrained_once_both_copies_are_gone(smoke_copy):
    original = smoke_copy.read_files(f"{RUN}/predictions/*")
    published = smoke_copy.directory / RUN / "weights.safetensors"
    (stored,) = smoke_copy.directory.glob(f"{STORED_RUNS}/weights.safetensors")
    stored.write_bytes(stored.read_bytes()[:-4] + b"flip")
    message = f"error: {stored.relative_to(smoke_copy.directory)} is corrupt"
    assert message in smoke_copy.run(f"{RUN}/run.json", "--force", succeeds=False)
    assert published.read_bytes()[-4:] != b"flip"

    stored.unlink()
    published.write_bytes(published.read_bytes()[:5000])
    actual = smoke_copy.count_scheduled_jobs()
    assert (actual["train"], actual["evaluate"]) == (1, 1)
    smoke_copy.run(f"{RUN}/run.json")
    assert smoke_copy.read_files(f"{RUN}/predictions/*") == original


def test_a_truncated_cache_file_is_named(smoke_copy):
    (features,) = smoke_copy.directory.glob("results/cache/pools/size-8K-train-*/*/resnet*/0.npy")
    features.write_bytes(features.read_bytes()[:5000])
    message = f"error: cannot read {features.relative_to(smoke_copy.directory)}"
    assert message in smoke_copy.configure(OTHER_RATE).run(f"{RUN}/run.json", succeeds=False)
    assert message.encode() in b"".join(smoke_copy.read_files("results/*/logs/**/*.log").values())
    features.unlink()
    assert smoke_copy.count_scheduled_jobs()["features"] == 1


def test_exporting_and_scoring_keep_other_files(smoke_copy):
    directory = smoke_copy.directory / "results/smoke/most"
    smoke_copy.run("results/smoke/most/stimuli.csv")
    items = smoke_copy.read_table("smoke/most/stimuli.csv")
    items[["id"]].assign(prediction="yes").to_csv(answers := directory / "stimuli/answers.csv")
    smoke_copy.configure(SMOKE | {"most.export": {"pixels": 32, "items": 1}})
    smoke_copy.run("results/smoke/most/stimuli.csv")
    expected = {*smoke_copy.read_table("smoke/most/stimuli.csv")["file"], "answers.csv"}
    assert {path.name for path in directory.glob("stimuli/[!.]*")} == expected

    items.to_csv(directory / "earlier.csv")
    before = smoke_copy.read_files("results/**/*")
    result = run_cli("score", directory / "earlier.csv", answers, "--out", directory)
    assert "would overwrite the workflow's tables" in result.stderr
    assert smoke_copy.read_files("results/**/*") == before


@pytest.fixture
def released_project(tmp_path):
    """A project that release 0.4.0 created and ran, with two models."""
    archive = tmp_path / "0.4.0.tar"
    if subprocess.call(["git", "-C", SHIPPED, "archive", "--output", archive, "0d31a3c"]):
        pytest.skip("the git history lacks commit 0d31a3c")
    with tarfile.open(archive) as files:
        files.extractall(tmp_path / "0.4.0")
    environment = {"PYTHONPATH": str(tmp_path / "0.4.0/src")}
    command = [
        sys.executable,
        "-c",
        "from bigmost.cli import main; main()",
        "init",
        tmp_path / "project",
    ]
    subprocess.run(command, env=os.environ | environment, check=True)
    size = {
        "settings": ["A"],
        "models": ["film", "degree"],
        "datasets": {"8K": {"train": 80, "validation": 40, "tests": ["seen"]}},
    }
    config = SMOKE | {"studies": ["size"], "size": size}
    project = Project(tmp_path / "project", environment=environment).configure(config)
    project.run("results/smoke/size/models.csv", "stimuli")
    return Project(project.directory)


def test_runs_of_release_0_4_0_are_reused_or_kept(released_project):
    project, results = released_project, released_project.directory / "results"
    film = project.read_files(f"{RUN}/**/*")
    degree = project.read_files("results/smoke/size/runs/degree/A/seed0/*")
    # FiLM's default recipe has changed since 0.4.0, and that of `degree` has not.
    actual = project.count_scheduled_jobs("results/smoke/size/models.csv")
    assert (actual["train"], actual["size_scenes"], actual["features"]) == (1, 0, 0)
    assert run_cli("audit", results / "cache/pools").stdout.count("wrong labels: 0") == 5
    items = project.read_table("smoke/size/stimuli.csv").assign(prediction="yes")
    items.to_csv(answers := project.directory / "answers.csv")
    assert "| seen" in run_cli("score", results / "smoke/size/stimuli.csv", answers).stdout

    project.run("results/smoke/size/models.csv")
    assert degree.items() <= project.read_files("results/smoke/size/runs/degree/A/seed0/*").items()
    assert not list(results.glob("smoke/benchmarks/train/size/degree/A/seed0/*"))
    assert read_learning_rate(project) == 4.5e-3
    (kept,) = results.glob("_store/size/film/A/seed0/adopted-*")
    assert set(film.values()) <= {path.read_bytes() for path in kept.rglob("*.*")}
    (probability,) = TrainedRun(kept).ask(results / "smoke/size/stimuli/seen-0.png", "the circle")
    assert 0 < probability < 1
