"""The workflow on the authors' data, and the plan of the `paper` preset."""

import json
import os

import numpy as np
import pytest

from bigmost.base.tabular import read_parquet
from bigmost.scenes.render import render_scenes
from tests.fixtures import (
    COMPOSITIONAL,
    encode_png,
    write_archive,
    write_malevic_split,
    write_shapeworld,
)
from tests.projects import TINY, Project

PIXELS = {
    "features": {"backbone": None, "stage": None, "grid": None, "views": 1},
    "network": {"components": None, "stem": [{"channels": 8, "stride": 4}]},
}


def test_the_paper_presets_whole_graph_can_be_planned(tmp_path):
    jobs = Project.create(tmp_path, {"preset": "paper"}).count_scheduled_jobs()
    assert jobs["train"] == 3 * (10 + 2 + 3) + 2 * 2 + 1


@pytest.fixture
def release(config, tmp_path):
    """A release with a split of each kind: an archive, a directory, and annotations alone."""
    root, world = tmp_path / "malevic", config.size.scenes
    splits = {
        name: write_malevic_split(
            root, COMPOSITIONAL, name, world, contents=contents, pairs="expected"
        )
        for name, contents in (
            ("train", ["archive"]),
            ("val", ["directory", "annotations"]),
            ("test_seen", ["annotations"]),
        )
    }
    malevic = {"path": str(root), "splits": ["train", "validation", "seen"]}
    size = {"settings": ["H"], "models": ["film"], "malevic": malevic, **PIXELS}
    return (
        Project.create(tmp_path / "project", {"preset": "smoke", "size": size}),
        root / COMPOSITIONAL,
        splits,
    )


@pytest.mark.slow
def test_the_authors_splits_mix_with_generated_tests(release):
    project, directory, splits = release
    project.run("table1")
    seen = project.read_table("smoke/size/runs/film/H/seed0/predictions/seen.csv")
    assert seen["sentence"].tolist() == splits["test_seen"][1]["sentence"].tolist()
    assert len(project.read_table("smoke/size/runs/film/H/seed0/predictions/balanced.csv")) == 80

    (pool,) = project.directory.glob("results/cache/pools/size-malevic-8K-train-*")
    reference_values = json.loads((directory / "datasets-generalization/trainH.json").read_text())[
        "questions"
    ]
    assert read_parquet(*pool.glob("variants/H-*"))["sentence"].tolist() == [
        q["question"] for q in reference_values
    ]
    assert (
        np.abs(
            np.load(pool / "images/32.npy").astype(int) - render_scenes(splits["train"][0], 32)
        ).mean()
        < 3
    )

    # Files count by content, not by mtime.
    image = directory / "images/set-pos-compositional-val/3.png"
    image.touch()
    assert project.count_scheduled_jobs("table1") == {}
    image.write_bytes(encode_png(np.zeros((96, 96, 3), np.uint8)))
    os.utime(image, (0, 0))
    actual = project.count_scheduled_jobs("table1")
    assert [actual[rule] for rule in ("read_images", "train")] == [1, 1]


def test_a_split_with_neither_images_nor_annotations_is_rejected(release):
    project, directory, _ = release
    (directory / "annotation/test_seen_annotation.json").unlink()
    assert "'test_seen'" in (message := project.run_expecting_error("table1"))
    assert "has neither images" in message


def test_an_archive_that_points_outside_itself_is_rejected(release):
    project, directory, _ = release
    write_archive(directory / "images/set-pos-compositional-train.tar.gz", {"../../0.png": b""})
    assert "points outside it: '../../0.png'" in project.run_expecting_error("table1")


@pytest.mark.slow
def test_shapeworld_files_serve_for_training_and_testing(config, tmp_path):
    write_shapeworld(tmp_path / "drawn", config.most.scenes, count=200)
    _, examples = write_shapeworld(tmp_path / "records", config.most.scenes, images=False, seed=8)
    shapeworld = {
        "training_sets": {"released": str(tmp_path / "drawn")},
        "test_sets": {"x": str(tmp_path / "records")},
    }
    most = {
        "training_sets": ["released", "Q-half"],
        "models": ["film"],
        "layouts": ["random"],
        "shapeworld": shapeworld,
    }
    project = Project.create(tmp_path / "project", TINY | {"studies": ["most"], "most": most})
    project.run("results/smoke/most/captions.csv")
    items = (
        project.read_table("smoke/most/captions.csv")
        .query("captions == 'all'")
        .set_index(["training_set", "test_set"])["items"]
    )
    assert items["released", "validation"] == 200
    assert items["released", "shapeworld-x"] == 300
    # The Q-half model is asked only what it has the words for.
    assert (
        0
        < items["Q-half", "shapeworld-x"]
        <= examples["quantifier"].str.endswith("than half").sum()
    )
