import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from bigmost.base.errors import InputError
from bigmost.scenes.records import SHAPE_CODE, create_empty_scenes, is_occupied
from bigmost.studies.size import rules, sentences
from bigmost.studies.size.grammar import parse_sentence
from bigmost.studies.size.objects import compute_pixel_areas, compute_radii, set_radii
from bigmost.studies.size.swaps import apply_setting
from bigmost.studies.size.truth import compute_depths, is_big
from bigmost.studies.size.world import Setting
from tests.fixtures import generate_size_split


def create_scene(**radii_by_shape):
    shapes = [SHAPE_CODE[shape] for shape, each in radii_by_shape.items() for _ in each]
    scenes = create_empty_scenes(1, len(shapes))
    scenes["shape"] = shapes
    set_radii(scenes, np.concatenate(list(radii_by_shape.values()))[None])
    return scenes


@pytest.fixture(scope="module")
def setting_a(config):
    return generate_size_split(config.size.scenes, 8000, pairs="expected")


def test_areas_are_the_authors():
    assert compute_pixel_areas(
        create_scene(circle=[30, 120], triangle=[50], rectangle=[60])
    ).tolist() == [[2809, 45213, 10000, 14400]]


def test_big_is_relative_to_the_reference_set():
    # Squares of 3,600, 25,600 and 32,400: with k = 0.29 the threshold is 24,048.
    scenes = create_scene(square=[30, 80, 90], triangle=[120])
    assert is_big(compute_depths(scenes, by_shape=True), 0.29)[0, :3].tolist() == [
        False,
        True,
        True,
    ]
    assert is_big(compute_depths(scenes, by_shape=False), 0.29)[0].tolist() == [
        False,
        False,
        False,
        True,
    ]


def test_an_object_on_the_threshold_is_small():
    # 10,000 is halfway between 400 and 19,600.
    assert not is_big(compute_depths(create_scene(square=[10, 50, 70]), by_shape=True), 0.5)[0, 1]


@settings(max_examples=10)
@given(
    kind=st.sampled_from(
        [
            ("SET+POS", False),
            ("SET+POS", True),
            ("POS", False),
            ("POS", True),
            ("POS1", False),
            ("SUP1", False),
        ]
    ),
    seed=st.integers(0, 1000),
)
def test_every_task_is_balanced_with_correct_labels_and_valid_targets(config, kind, seed):
    task, hard = kind
    scenes, examples = generate_size_split(config.size.scenes, 80, seed=seed, task=task, hard=hard)
    assert examples.groupby(["shape", "colour", "adjective", "answer"]).size().tolist() == [1] * 80
    items = rules.describe_targets(scenes, examples)
    assert not rules.find_wrong_labels(items).any()
    for scene, item in zip(scenes, items.itertuples(), strict=True):
        assert parse_sentence(item.sentence) == (
            item.colour,
            item.shape,
            item.adjective,
            item.noun,
        )
        objects = scene[is_occupied(scene)]
        same_shape = objects[objects["shape"] == SHAPE_CODE[item.shape]]
        assert (
            30
            < compute_radii(same_shape)[compute_pixel_areas(same_shape) == item.magnitude][0]
            < 120
        )
        compared = compute_pixel_areas(objects if task == "POS" else same_shape)
        assert not hard or compared.min() < item.magnitude < compared.max()
        if task == "SET+POS":
            assert len(same_shape) >= 3
            assert (
                compute_pixel_areas(objects).min()
                < item.magnitude
                < compute_pixel_areas(objects).max()
            )
        assert task in ("SET+POS", "POS") or len(same_shape) == len(objects)
        assert task != "SUP1" or (compared == item.magnitude).sum() == 1


def test_generated_scenes_resemble_the_release(setting_a):
    """Against the release's validation and seen sets; the rules, within 2.5 standard errors."""
    scenes, examples = setting_a
    with_5_to_9_objects = np.bincount(is_occupied(scenes).sum(axis=1))[5:]
    assert chi2_contingency([with_5_to_9_objects, [660, 556, 419, 247, 118]]).pvalue > 0.05
    accuracy = rules.score_rules(rules.describe_targets(scenes, examples), 0.29).mean()
    assert accuracy["mean-k"] == pytest.approx(0.974, abs=0.009)
    assert accuracy["largest-of-shape"] == pytest.approx(0.923, abs=0.015)
    assert accuracy["scene-threshold"] == pytest.approx(0.652, abs=0.027)
    assert accuracy["absolute-size"] == pytest.approx(0.70, abs=0.026)


def test_the_shortcut_is_at_chance_on_the_hard_set(config):
    items = rules.describe_targets(*generate_size_split(config.size.scenes, 400, hard=True))
    assert rules.score_rules(items, 0.29)["largest-of-shape"].mean() == 0.5


def test_a_seed_and_a_name_fix_a_split_and_splits_share_no_scene(config):
    def serialise_scenes(**options):
        return {
            scene.tobytes() for scene in generate_size_split(config.size.scenes, 80, **options)[0]
        }

    first = serialise_scenes(name="train", seed=1)
    assert len(first) == 80
    assert first == serialise_scenes(name="train", seed=1)
    assert not first & (
        serialise_scenes(name="seen", seed=1) | serialise_scenes(name="train", seed=2)
    )


def test_setting_a_has_only_the_expected_pairs(setting_a):
    pairs = set(setting_a[1]["adjective"] + " " + setting_a[1]["noun"])
    assert pairs == {"big circle", "big rectangle", "small square", "small triangle"}


@pytest.mark.parametrize(
    ("percent", "each"), [(0.8, 8), (1.6, 16), (6.4, 64), (25.6, 256), (50, 500)]
)
def test_a_setting_flips_equally_many_in_each_cell_and_stays_true(setting_a, percent, each):
    scenes, original = setting_a
    examples = apply_setting(original, Setting(unexpected_percent=percent), 0)
    changed = examples[examples["sentence"] != original["sentence"]]
    assert changed.groupby(["adjective", "noun", "answer"]).size().tolist() == [each] * 8
    assert not rules.find_wrong_labels(rules.describe_targets(scenes, examples)).any()


def test_a_remainder_is_spread_over_the_cells(setting_a):
    original = setting_a[1].groupby(["noun", "answer"]).head(125)
    examples = apply_setting(original, Setting(unexpected_percent=50), 0)
    assert (
        sorted(examples.groupby(["noun", original["answer"]])["flipped"].sum())
        == [62] * 4 + [63] * 4
    )
    assert examples["answer"].mean() == 0.5


def test_the_compositional_setting_has_the_papers_counts(config, setting_a):
    examples = apply_setting(setting_a[1], config.size.setting_definitions["compositional"], 0)
    assert (examples["adjective"] + " " + examples["noun"]).value_counts().to_dict() == {
        "small square": 2000, "big rectangle": 2000,
        "big circle": 1000, "small circle": 1000, "big triangle": 1000, "small triangle": 1000,
    }  # fmt: skip


def test_dropping_the_adjective_keeps_the_answer():
    parts = {"colour": "white", "shape": "rectangle", "adjective": "big", "noun": "rectangle"}
    examples = pd.DataFrame([parts | {"answer": True}])
    assert sentences.drop_adjectives(examples).loc[0, ["sentence", "answer"]].tolist() == [
        "The white rectangle is a rectangle",
        True,
    ]


def test_sampling_raises_if_objects_cannot_fit(config):
    crowded = config.size.scenes.model_copy(update={"objects": (9, 9), "radii": [200, 220, 240]})
    with pytest.raises(InputError, match="fewer or smaller objects"):
        generate_size_split(crowded, 40, pairs="expected")


def test_every_shortcut_is_at_chance_on_the_matched_test(config):
    scenes, examples = generate_size_split(config.size.scenes, 160, hard=True, matched=True)
    items = rules.describe_targets(scenes, examples)
    assert not rules.find_wrong_labels(items).any()
    assert set(examples.value_counts(["sentence", "answer"])) == {2}
    accuracies = rules.score_rules(items, 0.29).mean()
    assert accuracies[["mean-k", "largest-of-shape", "scene-threshold"]].tolist() == [1, 0.5, 0.5]
    assert set(
        items.assign(big=rules.is_labelled_big(items)).groupby("magnitude")["big"].mean()
    ) == {0.5}
