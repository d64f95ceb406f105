"""The workflow with the paper's models, another task and a search."""

import json

import numpy as np
import pytest

from tests.projects import Project

pytestmark = pytest.mark.slow


def test_the_papers_model_trains_on_resnet50_features(tmp_path):
    size = {
        "settings": ["A"],
        "datasets": {"8K": {"train": 40, "validation": 40, "tests": ["seen"]}},
        "test_sets": {"seen": {"items": 40}},
        "features": {"backbone": "resnet50"},
        "training": {"epochs": 1, "steps_per_epoch": 3, "batch_size": 8},
    }
    project = Project.create(tmp_path, {"preset": "paper", "size": size})
    project.run(path := "results/paper/size/runs/film/A/seed0/run.json")
    record = json.loads((tmp_path / path).read_text())
    assert record["history"][0]["step"] == 3
    assert 59e6 < record["parameters"] < 60e6
    (features,) = tmp_path.glob("results/cache/pools/*-train-*/features/*/0.npy")
    assert np.load(features).shape == (40, 14, 14, 1024)


def test_the_posters_model_trains_on_overlapping_scenes(tmp_path):
    training = {"epochs": 1, "steps_per_epoch": 2, "batch_size": 4}
    most = {
        "train_scenes": 200,
        "validation_scenes": 4,
        "ratios": ["1:2"],
        "weber_ratios": [],
        "layouts": ["random"],
        "test_items": 16,
        "models": ["film", "film-coll"],
        "training": training,
    }
    project = Project.create(tmp_path, {"preset": "paper", "most": most})
    project.run(path := "results/paper/most/runs/film-coll/Q-half/seed0/run.json")
    assert json.loads((tmp_path / path).read_text())["history"][0]["step"] == 2


def test_another_task_a_baseline_and_a_search_run_from_the_config(tmp_path):
    size = {
        "settings": ["POS"],
        "models": ["film", "stacked-attention"],
        "search": {
            "settings": ["POS"],
            "learning_rate": [1e-4, 1e-2],
            "dropout": [0.5],
            "classifier_batch_norm": ["on"],
        },
    }
    project = Project.create(tmp_path, {"preset": "smoke", "studies": ["size"], "size": size})
    project.run()
    models = project.read_table("smoke/size/models.csv")
    assert set(zip(models["model"], models["test_set"], strict=True)) == {
        (model, test) for model in size["models"] for test in ("POS", "POS-hard")
    }
    search = project.read_table("smoke/size/search.csv")
    assert sorted(search["training.learning_rate"]) == [1e-4, 1e-2]
    assert (
        search.query("winner")["validation_accuracy"].item() == search["validation_accuracy"].max()
    )
    assert (
        project.count_scheduled_jobs(
            "size", "--configfile", "results/smoke/size/search_winner.yaml"
        )["train"]
        >= 2
    )
