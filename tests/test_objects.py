"""Finding objects in pixels, and the models that reason over them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bigmost.base.lexicon import SHAPES
from bigmost.base.seeding import create_rng
from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import choose_hardware
from bigmost.scenes.records import is_occupied
from bigmost.scenes.render import measure_rendered_areas, render_scenes
from bigmost.studies.most import captioning, sampling, stimuli
from bigmost.studies.most.world import Stimuli, TrainingScenes
from bigmost.systems.trained import predict_answers
from bigmost.training.run import train_model
from bigmost.vision.objects import compute_slot_map, describe_objects
from bigmost.vision.store import ShardedArray, write_array
from tests.drawing import create_single_object
from tests.fixtures import generate_size_split

HARDWARE = choose_hardware("cpu")


def test_segmentation_recovers_object_areas(config):
    scenes, _ = generate_size_split(config.size.scenes, 400)
    actual = describe_objects(render_scenes(scenes, 112))[:, :9, 0, 0].astype(float) * 112**2 / 100
    drawn = -np.sort(-measure_rendered_areas(scenes, 112))
    assert np.isclose(actual, drawn, rtol=0.05).all(axis=1).mean() > 0.97


def test_adjacent_objects_are_segmented_separately(config):
    spec = Stimuli(
        seed=7,
        world=config.most.scenes,
        items=64,
        ratios=[],
        weber_ratios=[],
        layouts=[],
        controls=[],
    )
    scenes, _ = stimuli.generate_set(spec, "paired", "size", "7:8")
    counts = (describe_objects(render_scenes(scenes, 64))[:, :, 0, 0] > 0).sum(axis=1)
    assert (counts == is_occupied(scenes).sum(axis=1)).mean() > 0.9


@given(st.sampled_from(SHAPES), st.floats(0.12, 0.3), st.floats(0, 1))
def test_an_outlines_description_ignores_size_and_rotation(shape, half_width, rotation):
    scenes = [
        create_single_object(shape, w, w, turn, "cyan")
        for w, turn in ((half_width, rotation), (0.2, 0))
    ]
    actual, upright = describe_objects(render_scenes(np.concatenate(scenes), 128))[:, 0, 0].astype(
        float
    )
    assert actual[4:] == pytest.approx(upright[4:], abs=0.04)
    assert actual[1:4] == pytest.approx([0, 1, 1], abs=0.1)


def test_a_black_image_has_no_objects_and_a_noisy_one_fills_no_more_than_the_slots():
    images = np.zeros((2, 64, 64, 3), np.uint8)
    assert not describe_objects(images).any()
    images[1] = np.random.default_rng(0).integers(256, size=(16, 16, 3)).repeat(4, 0).repeat(4, 1)
    assert np.isfinite(describe_objects(images)).all()
    assert compute_slot_map(images).max(axis=(1, 2)).tolist() == [-1, 39]


def write_object_features(scenes, examples, pixels, path):
    write_array([(0, describe_objects(render_scenes(scenes, pixels)))], len(scenes), path)
    return ShardedArray([path]), examples


def train_and_score(study, model, steps, splits):
    training = {"epochs": 1, "steps_per_epoch": steps}
    settings = {"model_definitions": {model: {"training": training}}}
    recipe = (
        getattr(load_config(overrides={study: settings}), study).model_definitions[model].recipe
    )
    learner, _ = train_model(recipe, splits[0], splits[0], [], 0, HARDWARE)
    predictions = predict_answers(learner, *splits[1], HARDWARE)
    return ((predictions["probability"] > 0.5) == predictions["answer"]).mean()


def test_degree_generalises_to_unseen_pairs(config, tmp_path):
    splits = [
        write_object_features(
            *generate_size_split(config.size.scenes, items, pairs=pairs),
            112,
            tmp_path / f"{pairs}.npy",
        )
        for pairs, items in (("expected", 1200), ("unexpected", 400))
    ]
    assert train_and_score("size", "degree", 600, splits) > 0.9


def test_counter_generalises_to_larger_counts(config, tmp_path):
    world = config.most.scenes
    scenes = sampling.generate_scenes(
        TrainingScenes(name="t", seed=7, world=world, count=3000, overlap=0)
    )
    captions = captioning.sample_captions(
        scenes,
        world,
        config.most.list_quantifiers(config.most.training_set_definitions["Q-half"]),
        8,
        create_rng(7),
    )
    spec = Stimuli(
        seed=7, world=world, items=128, ratios=[], weber_ratios=[], layouts=[], controls=[]
    )
    splits = [
        write_object_features(scenes, captions, 64, tmp_path / "train.npy"),
        write_object_features(
            *stimuli.generate_set(spec, "random", "area", "10:11"), 64, tmp_path / "test.npy"
        ),
    ]
    assert train_and_score("most", "counter", 1200, splits) > 0.85
