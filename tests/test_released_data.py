"""The readers and the audit, on fixtures of our own and on the real releases."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from bigmost.base.errors import InputError
from bigmost.experiment.audit import audit_datasets, format_audit
from bigmost.experiment.config import load_config
from bigmost.scenes.records import is_occupied
from bigmost.scenes.render import render_scenes
from bigmost.studies.most.shapeworld import read_directory
from bigmost.studies.most.shapeworld_files import ShapeWorldDirectory
from bigmost.studies.size import released
from bigmost.studies.size.people import PeopleRelease
from tests.fixtures import (
    COMPOSITIONAL,
    write_malevic_split,
    write_people_release,
    write_shapeworld,
)
from tests.projects import run_cli
from tests.released import compute_foreground_iou, load_example_scenes, load_shapeworld_pairs


def index_splits(report):
    return {split["name"]: split for split in report["splits"]}


def test_a_split_in_the_release_layout_reads_back(config, tmp_path):
    scenes, examples = write_malevic_split(
        tmp_path, COMPOSITIONAL, "val", config.size.scenes, pairs="expected"
    )
    read_scenes, read = released.read_split(tmp_path / COMPOSITIONAL, "val")
    assert read[["sentence", "answer", "noun"]].equals(examples[["sentence", "answer", "noun"]])
    assert read["k"].to_numpy() == pytest.approx(examples["k"], abs=0.00005)
    original, repeated = render_scenes(scenes, 224), render_scenes(read_scenes, 224)
    # A triangle's direction is lost, but no object may be cut off or hidden.
    assert repeated.sum(axis=(1, 2, 3)) == pytest.approx(original.sum(axis=(1, 2, 3)), rel=0.01)
    without_triangles = ~(scenes["shape"] == 3).any(axis=1)
    assert (
        compute_foreground_iou(original[without_triangles], repeated[without_triangles]).min()
        > 0.95
    )


def test_audit_finds_a_wrong_label_and_a_shared_scene(config, tmp_path):
    for split in ("train", "val"):
        write_malevic_split(tmp_path, COMPOSITIONAL, split, config.size.scenes, pairs="expected")
    path = tmp_path / COMPOSITIONAL / "dataset/val.json"
    content = json.loads(path.read_text())
    first = content["questions"][0]
    first |= {
        "answer": "no" if first["answer"] == "yes" else "yes",
        "image_filename_original": "train3.png",
    }
    path.write_text(json.dumps(content))

    report = json.loads(run_cli("audit", tmp_path / COMPOSITIONAL, "--json").stdout)
    splits = index_splits(report)
    assert [label["scene"] for label in splits["dataset/val.json"]["wrong_labels"]] == [0]
    assert splits["dataset/train.json"]["wrong_labels"] == []
    assert report["shared_scenes"] == [
        {"splits": ["dataset/train.json", "dataset/val.json"], "scenes": 1}
    ]


def test_audit_says_what_it_could_not_compare_and_ignores_other_files(config, tmp_path):
    write_malevic_split(tmp_path, COMPOSITIONAL, "test", config.size.scenes, pairs="expected")
    for name in ("._test.json", "info.json"):
        (tmp_path / COMPOSITIONAL / "dataset" / name).write_bytes(b"\0\5")
    assert format_audit(audit_datasets(tmp_path, config)).endswith("Shared scenes: not checked")
    for name in "ab":
        write_shapeworld(tmp_path / name, config.most.scenes, count=10, images=name == "a")
    (tmp_path / "a/world_model.json").unlink()
    assert audit_datasets(tmp_path, config)["unchecked_pairs"] == [["a", "b"]]
    shutil.copytree(tmp_path / "a", tmp_path / "c")
    assert audit_datasets(tmp_path, config)["shared_scenes"] == [
        {"splits": ["a", "c"], "scenes": 10}
    ]


def test_audit_finds_no_rule_in_random_labels(config, tmp_path):
    write_shapeworld(tmp_path, config.most.scenes, count=100, images=False)
    labels = np.random.default_rng(0).integers(2, size=(100, 5))
    np.savetxt(tmp_path / "agreement.txt", labels, "%.1f", delimiter=";")
    (split,) = audit_datasets(tmp_path, config)["splits"]
    assert split["rules"]["usual-answer-of-quantifier"] == pytest.approx(0.5, abs=0.06)


def test_a_truncated_file_is_named(config, tmp_path):
    write_malevic_split(tmp_path, COMPOSITIONAL, "val", config.size.scenes, pairs="expected")
    path = tmp_path / COMPOSITIONAL / "annotation/val_annotation.json"
    path.write_bytes(path.read_bytes()[:500])
    result = run_cli("audit", tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: cannot read {path}")


def test_audit_refuses_a_directory_without_data(tmp_path):
    with pytest.raises(InputError, match="found no dataset"):
        audit_datasets(tmp_path, load_config())


def test_shapeworld_files_read_back_as_saved_on_windows(config, tmp_path):
    scenes, examples = write_shapeworld(tmp_path, config.most.scenes)
    for path in ShapeWorldDirectory(tmp_path).files:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    read_scenes, read = read_directory(tmp_path)
    assert (read_scenes[is_occupied(read_scenes)] == scenes[is_occupied(scenes)]).all()
    assert read["answer"].equals(examples["answer"])
    assert audit_datasets(tmp_path, load_config())["splits"][0]["wrong_labels"] == []


def test_shapeworld_captions_must_match_their_labels(config, tmp_path):
    write_shapeworld(tmp_path, config.most.scenes)
    (tmp_path / "agreement.txt").write_text("1.0;0.0\n")
    with pytest.raises(InputError, match=r"300 captions, but .* 2 labels"):
        read_directory(tmp_path)


def test_the_truth_rule_gives_every_released_label(reference):
    report = audit_datasets(reference / "malevic", load_config())
    splits = index_splits(report)
    checked = {name for name, split in splits.items() if split["wrong_labels"] is not None}
    assert {f"{COMPOSITIONAL}/dataset/{name}.json" for name in ("val", "test_seen")} < checked
    assert all(splits[name]["wrong_labels"] == [] for name in checked)
    assert splits[f"{COMPOSITIONAL}/dataset/test_seen.json"]["rules"] == pytest.approx(
        {
            "mean-k": 0.976,
            "largest-of-shape": 0.931,
            "scene-threshold": 0.644,
            "absolute-size": 0.697,
        },
        abs=0.01,
    )
    leak = {
        "splits": ["data/set-pos/dataset/test.json", f"{COMPOSITIONAL}/dataset/train.json"],
        "scenes": 489,
    }
    assert leak in report["shared_scenes"]


@pytest.mark.parametrize("task", ["set-pos", "pos", "pos1", "sup1"])
def test_our_drawing_matches_the_released_images(reference, task):
    scenes, _, images = load_example_scenes(reference / "malevic/examples" / task, 224)
    actual = render_scenes(scenes, 224)
    assert compute_foreground_iou(actual, images).min() >= 0.95
    assert np.abs(actual.astype(int) - images).mean() < 1


def test_our_semantics_differs_from_shapeworld_on_one_tie(reference):
    splits = index_splits(audit_datasets(reference / "shapeworld", load_config()))
    assert [split["unread_captions"] for split in splits.values()] == [0, 0]
    assert splits["quantification-count"]["wrong_labels"] == []
    (tie,) = splits["quantification-full"]["wrong_labels"]
    assert (tie["scene"], tie["item"] % 5, tie["note"]) == (28, 3, "a tie: 5 of 10")


@pytest.mark.parametrize("name", ["quantification-full", "quantification-count"])
def test_our_drawing_matches_shapeworlds(reference, name):
    actual, reference_values = load_shapeworld_pairs(reference / "shapeworld" / name)
    assert compute_foreground_iou(actual, reference_values, threshold=60).mean() > 0.88
    # Their shapes have a fringe outside, so ours must lie within them, in the same colour.
    solid = (actual[:, 1:-1, 1:-1] == actual[:, 2:, 2:]).all(axis=3) & actual[:, 1:-1, 1:-1].any(
        axis=3
    )
    error = np.abs(actual.astype(int) - reference_values).max(axis=3)[:, 1:-1, 1:-1]
    assert (error[solid] <= 8).mean() > 0.97


def test_peoples_release_gives_each_targets_depth_and_rejects_a_shifted_trial(config, tmp_path):
    expected, release = write_people_release(tmp_path, config.size.scenes), PeopleRelease(tmp_path)
    items = [item for name in ("borderline", "clearcut") for item in release.read_items(name)]
    assert [item["released_depth"] for item in items] == pytest.approx(expected["depth"])
    assert [item["answer"] for item in items] == (expected["adjective"] == "big").tolist()
    release.results.write_text(release.results.read_text().replace("p1,1,", "p1,8,"))
    with pytest.raises(InputError, match="line 2: trial 8 does not match the captions"):
        release.read_judgments()


def test_people_agree_with_the_rule_as_published(reference):
    release = PeopleRelease(reference / "people")
    judgments = pd.DataFrame(release.read_judgments())
    for name, expected in (("clearcut", 0.91), ("borderline", 0.645)):
        rows = judgments.query("test_set == @name").merge(pd.DataFrame(release.read_items(name)))
        assert (len(rows), (rows["probability"] == rows["answer"]).mean()) == (200, expected)
