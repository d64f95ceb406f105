"""Which jobs a change schedules."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.projects import SMOKE


def count_runs(size=0, most=0):
    return {
        "train": size + most,
        "evaluate": size + most,
        "publish_size": size,
        "publish_most": most,
    }


SIZE_SUMMARIES = dict.fromkeys(
    ["size_table1", "figure2", "sentence_states", "size_analyses", "size_figures"], 1
)
MOST_SUMMARIES = dict.fromkeys(["most_analyses", "most_figures"], 1)
ATTENTION = {"degree_attention": 1, "attention_figure": 1}
# `degree` and `counter` have their own recipes, so a change to FiLM's does not affect them.
SIZE_RUNS = count_runs(size=4) | SIZE_SUMMARIES
WITH_COUNTER = count_runs(most=3) | MOST_SUMMARIES
ALL_RUNS = count_runs(size=5, most=3) | SIZE_SUMMARIES | MOST_SUMMARIES | ATTENTION
FIGURES = dict.fromkeys(
    ["figure1", "figure2", "size_figures", "most_figures", "stimuli_sheet", "attention_figure"], 1
)


def drop_zeros(counts):
    return {rule: count for rule, count in counts.items() if count}


def test_a_renamed_project_has_nothing_to_do(smoke_copy):
    assert "Nothing to be done" in smoke_copy.run()


def test_snakemakes_default_triggers_schedule_no_keyed_job_and_hide_no_change(smoke_copy):
    shutil.rmtree(smoke_copy.directory / "profiles/default")
    for script in smoke_copy.directory.glob("workflow/scripts/*.py"):
        script.touch()
    actual = smoke_copy.count_scheduled_jobs("--config", "most={network: {hidden: 32}}")
    assert [actual[rule] for rule in ("size_scenes", "features", "train")] == [0, 0, 2]


def test_the_rule_graph_of_a_finished_project_is_complete(smoke_copy):
    labels = re.findall(r'label = "(\w+)"', smoke_copy.run("--rulegraph"))
    assert {"size_scenes", "features", "train", "evaluate", "report"} <= set(labels)


def test_the_recorded_config_has_nothing_to_do(smoke_copy):
    assert "Nothing to be done" in smoke_copy.run("--configfile", "results/smoke/config.yaml")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("seeds: [0, 1]", SIZE_SUMMARIES | count_runs(size=5)),
        ("size.training.learning_rate: 1e-3", SIZE_RUNS),
        ("most.network.hidden: 32", count_runs(most=2) | MOST_SUMMARIES),
        ("size.settings: [A, H]", {"size_analyses": 1, "size_figures": 1}),
        (
            "size.setting_definitions.H.unexpected_percent: 40",
            SIZE_SUMMARIES | count_runs(size=2) | {"size_setting": 2},
        ),
        (
            "size.test_sets.hard.items: 160",
            {"size_scenes": 1, "draw_images": 1, "features": 1, "evaluate": 5, "publish_size": 5}
            | {"features_without_backbone": 1}
            | SIZE_SUMMARIES
            | ATTENTION,
        ),
        ("size.swap_seed: 1", SIZE_SUMMARIES | count_runs(size=3) | {"size_setting": 4}),
        ("size.features.stage: 3", SIZE_RUNS | {"features": 7}),
        ("most.captions_per_scene: 4", WITH_COUNTER | {"most_captions": 1}),
        (
            "most.ratios: ['2:4']",
            WITH_COUNTER
            | {"train": 0}
            | dict.fromkeys(["most_stimuli", "draw_images", "stimuli_sheet"], 1)
            | {"features_without_backbone": 1},
        ),
        ("precision: bfloat16", ALL_RUNS | {"features": 7, "features_without_backbone": 10}),
        ("device: cpu\nresources.train.mem_mb: 900\nslurm.account: x", {}),
    ],
)
def test_a_config_change_schedules_only_its_dependents_without_metadata(
    smoke_copy, change, expected
):
    shutil.rmtree(smoke_copy.directory / ".snakemake")
    smoke_copy.configure(SMOKE | yaml.safe_load(change))
    actual = smoke_copy.count_scheduled_jobs()
    assert actual == drop_zeros(expected) | {"record_config": 1}


def test_mtimes_neither_retrain_nor_hide_a_change(smoke_copy):
    shutil.rmtree(smoke_copy.directory / ".snakemake")
    for index, path in enumerate(sorted(smoke_copy.directory.glob("results/**/*"), reverse=True)):
        os.utime(path, (4e9 + index, 4e9 + index))
    assert not {"train", "evaluate", "features"} & set(smoke_copy.count_scheduled_jobs())
    for path in smoke_copy.directory.glob("results/**/*"):
        os.utime(path, (4e9, 4e9))
    smoke_copy.configure(SMOKE | {"size.training.learning_rate": 1e-3})
    assert smoke_copy.count_scheduled_jobs() == drop_zeros(SIZE_RUNS) | {"record_config": 1}


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("training/loop.py", "The one training loop.", "Other words.", {}),
        ("base/errors.py", "did you mean", "perhaps", {}),
        ("training/loop.py", "lower training.learning_rate", "reduce the learning rate", {}),
        ("analysis/style.py", "#0072B2", "#000080", FIGURES),
        (
            "studies/most/weber.py",
            "CRITERION = 0.75",
            "CRITERION = 0.8",
            MOST_SUMMARIES | {"stimuli_sheet": 1},
        ),
        (
            "studies/size/published/table1.csv",
            "0.85",
            "0.86",
            {"size_table1": 1, "figure2": 1, "size_analyses": 1, "size_figures": 1},
        ),
    ],
)
def test_an_edit_that_cannot_change_a_run_schedules_none(smoke_copy, file, old, new, expected):
    smoke_copy.edit_file(f"src/bigmost/{file}", old, new)
    assert smoke_copy.count_scheduled_jobs() == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("training/optimisers.py", "min(1, warmup", "min(2, warmup", {"train": 8, "features": 0}),
        ("models/text_only.py", ".relu()", ".tanh()", {"train": 1, "size_table1": 0}),
        ("vision/backbones.py", "255 *", "256 *", {"train": 6, "features": 7}),
        ("studies/size/world.py", "CANVAS = 1024", "CANVAS = 1000", {"train": 5, "size_scenes": 8}),
    ],
)
def test_an_edit_to_a_stage_schedules_its_dependents(smoke_copy, file, old, new, expected):
    smoke_copy.edit_file(f"src/bigmost/{file}", old, new)
    actual = smoke_copy.count_scheduled_jobs()
    assert {rule: actual[rule] for rule in expected} == expected


def test_an_upgrade_retrains_only_if_it_raises_a_version(smoke_copy):
    smoke_copy.edit_file("src/bigmost/training/optimisers.py", "warmup_factor", "ramp")
    subprocess.run(
        [smoke_copy.python, "-c", "from tests.golden.lock import write_lock; write_lock()"],
        env=os.environ | smoke_copy.environment,
        check=True,
    )
    assert smoke_copy.count_scheduled_jobs() == {}
    lock = "src/bigmost/specs/sources.lock.json"
    smoke_copy.edit_file(lock, 'text_only.py": [1,', 'text_only.py": [2,')
    assert smoke_copy.count_scheduled_jobs()["train"] == 1


@pytest.mark.parametrize(
    "file", ["docs/departures.md", "src/bigmost/experiment/report/templates/report.css"]
)
def test_an_edit_to_the_reports_sources_schedules_only_the_report(smoke_copy, file):
    smoke_copy.edit_file(file, "1", "2")
    output = smoke_copy.run("--dry-run")
    assert re.findall(r"rule (\w+):", output) == ["report", "all"]


@pytest.mark.parametrize("pattern", ["pools/*-train-*/images", "pools", "."])
def test_a_new_seed_retrains_no_other_after_part_of_the_cache_is_deleted(smoke_copy, pattern):
    for path in smoke_copy.directory.glob(f"results/cache/{pattern}"):
        shutil.rmtree(path)
    actual = smoke_copy.count_scheduled_jobs("--config", "seeds=[0,1]")
    assert (actual["train"], actual["evaluate"]) == (5, 5)
    assert (actual["features"] == 0) == pattern.endswith("images")


def test_another_experiment_name_reuses_the_runs_and_a_dry_run_writes_nothing(smoke_copy):
    before = set(smoke_copy.directory.glob("results/**/*"))
    actual = smoke_copy.count_scheduled_jobs("table1", "--config", "experiment=mine")
    assert set(actual) == {"publish_size", "size_table1", "figure2", "record_config"}
    assert set(smoke_copy.directory.glob("results/**/*")) == before
