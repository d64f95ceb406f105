import json
import logging
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import save_file

from bigmost.base.errors import InputError
from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import choose_hardware
from bigmost.scenes.records import COLOUR_NAMES, SHAPE_CODE, create_empty_scenes, encode_colours
from bigmost.scenes.render import render_scenes
from bigmost.systems.trained import predict_answers
from bigmost.training.batch_norm import list_batch_norms
from bigmost.training.checkpoints import Checkpoint
from bigmost.training.data import Dataset, Images
from bigmost.training.run import train_model
from bigmost.training.weights import load_learner, save_learner
from bigmost.vision.store import ShardedArray, write_array
from bigmost.vision.views import augment_examples
from tests.fixtures import InterruptingCheckpoint

HARDWARE = choose_hardware("cpu")


def create_colour_task(directory, count, seed):
    """Is the square of this colour the bigger one? Neither image nor sentence tells alone."""
    rng = np.random.default_rng(seed)
    scenes = create_empty_scenes(count, 2)
    scenes["shape"] = SHAPE_CODE["square"]
    scenes["colour"] = rng.permuted(np.tile(encode_colours(["red", "blue"]), (count, 1)), axis=1)
    scenes["half_width"] = scenes["half_height"] = [0.2, 0.1]
    scenes["x"] = rng.permuted(np.tile([0.25, 0.75], (count, 1)), axis=1)
    scenes["y"] = rng.uniform(0.2, 0.8, (count, 2))
    named, says_big = rng.integers(2, size=(2, count))
    colours = COLOUR_NAMES[scenes["colour"][np.arange(count), named]]
    examples = pd.DataFrame(
        {
            "item": range(count),
            "scene": range(count),
            "sentence": [
                f"The {c} square is {['small', 'big'][b]}"
                for c, b in zip(colours, says_big, strict=True)
            ],
            "answer": (named == 0) == says_big,
        }
    )
    write_array([(0, render_scenes(scenes, 16))], count, directory / f"{seed}.npy")
    return ShardedArray([directory / f"{seed}.npy"]), examples


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return [
        create_colour_task(tmp_path_factory.mktemp("task"), n, seed)
        for seed, n in enumerate((1000, 100, 400))
    ]


CELLWISE = {"stem": [{"channels": 16, "kernel": 1}], "block_kernel": 1, "coordinates": False}


def create_recipe(network=None, **training):
    schedule = {
        "epochs": 3,
        "steps_per_epoch": 4,
        "batch_size": 32,
        "max_rotated_dimension": 128,
        "sentences_per_image": 1,
        "warmup_steps": 5,
    } | training
    stem = {
        "silhouette_stem": [],
        "stem": [{"channels": 16, "kernel": 4, "stride": 2}] * 2,
        "state": 16,
        "hidden": 32,
    }
    most = {
        "features": {"pixels": 16},
        "network": stem | (network or {}),
        "training": schedule,
        "models": "film",
    }
    return load_config(overrides={"most": most}).most.model_definitions["film"].recipe


def train_on_task(task, recipe, seed=0, checkpoint=None):
    return train_model(recipe, task[0], task[1], [], seed, HARDWARE, checkpoint)


def compute_accuracy(learner, split):
    predictions = predict_answers(learner, *split, HARDWARE)
    return ((predictions["probability"] > 0.5) == predictions["answer"]).mean()


def have_equal_weights(a, b):
    return all(
        torch.equal(value, b.model.state_dict()[name])
        for name, value in a.model.state_dict().items()
    )


@pytest.fixture(scope="module")
def trained(task):
    return train_on_task(task, create_recipe(steps_per_epoch=80, learning_rate=5e-3))[0]


def test_training_learns_what_needs_both_image_and_sentence(task, trained):
    assert compute_accuracy(trained, task[2]) > 0.97
    blind = create_recipe({"architecture": "image-only"}, steps_per_epoch=80, learning_rate=5e-3)
    assert compute_accuracy(train_on_task(task, blind)[0], task[2]) < 0.6


def test_the_best_epoch_on_validation_is_kept(task):
    # With validation labels reversed, learning makes each epoch worse than the first.
    reversed_labels = task[1][0], task[1][1].assign(answer=~task[1][1]["answer"])
    learner, record = train_on_task(
        [task[0], reversed_labels], create_recipe(epochs=20, steps_per_epoch=5, learning_rate=5e-3)
    )
    history = [epoch["validation_accuracy"] for epoch in record["history"]]
    assert history[-1] < max(history) - 0.2
    assert (
        compute_accuracy(learner, reversed_labels) == record["validation_accuracy"] == max(history)
    )


def test_training_stops_at_the_overfit_limit(task):
    reversed_labels = task[1][0], task[1][1].assign(answer=~task[1][1]["answer"])
    recipe = create_recipe(epochs=20, steps_per_epoch=25, learning_rate=5e-3, overfit_limit=0.3)
    history = train_on_task([task[0], reversed_labels], recipe)[1]["history"]
    gaps = [epoch["train_accuracy"] - epoch["validation_accuracy"] for epoch in history]
    assert max(gaps[:-1], default=0) <= 0.3 < gaps[-1]


@pytest.mark.parametrize(("fraction", "updates"), [(0, 12), (0.25, 9), (0.5, 6), (0.99, 1)])
def test_batch_norm_keeps_its_statistics_in_the_last_fraction_of_the_steps(task, fraction, updates):
    learner, _ = train_on_task(
        task,
        create_recipe(
            epochs=1,
            steps_per_epoch=12,
            frozen_norm_share=fraction,
            recompute_norm_statistics=False,
        ),
    )
    weights = learner.model.state_dict()
    assert {int(weights[name]) for name in weights if "batches_tracked" in name} == {updates}


@pytest.mark.parametrize("recomputes", [True, False])
def test_a_short_run_is_validated_with_the_statistics_of_its_weights(task, recomputes):
    recipe = create_recipe(
        {"dropout": 0.1},
        epochs=1,
        steps_per_epoch=10,
        batch_size=1000,
        flips=False,
        frozen_norm_share=0,
        recompute_norm_statistics=recomputes,
    )
    learner, _ = train_on_task(task, recipe)
    actual = predict_answers(learner, *task[0], HARDWARE)["probability"]
    data = Dataset(Images(task[0][0], HARDWARE), augment_examples(task[0][1]), learner.vocabulary)
    for layer in list_batch_norms(learner.model):
        layer.train()
    with torch.no_grad(), HARDWARE.autocast():
        expected = learner.model(*data.get_inputs(np.arange(1000)[:, None])).sigmoid().flatten()
    assert (np.abs(actual - expected.numpy()).max() < 0.02) == recomputes


def test_statistics_are_recomputed_as_they_freeze_and_not_after(task):
    def train_weights(decay_share):
        recipe = create_recipe(
            epochs=1, steps_per_epoch=12, frozen_norm_share=0.5, decay_share=decay_share
        )
        return train_on_task(task, recipe)[0].model.state_dict()

    # The two schedules differ only in the frozen steps.
    actual, other = train_weights(0.5), train_weights(0)
    assert {int(actual[name]) for name in actual if "batches_tracked" in name} == {1000 // 32}
    assert all(torch.equal(actual[name], other[name]) for name in actual if "running" in name)


def test_only_the_authors_models_keep_lagging_statistics():
    for preset in ("compact", "paper"):
        config = load_config(overrides={"preset": preset, "most.models": ["film", "counter-soft"]})
        recipes = [
            config.size,
            config.most,
            config.own,
            config.most.model_definitions["counter-soft"],
        ]
        actual = [recipe.training.recompute_norm_statistics for recipe in recipes]
        assert actual == [preset != "paper"] * 2 + [True] * 2


@pytest.mark.parametrize("optimiser", ["soap", "muon", "adam"])
def test_a_run_that_diverges_names_the_learning_rate(task, tmp_path, optimiser):
    write_array([(0, np.full(task[0][0].shape, np.inf, np.float16))], 1000, tmp_path / "inf.npy")
    overflowing = ShardedArray([tmp_path / "inf.npy"]), task[0][1]
    with pytest.raises(InputError, match=r"the loss is nan at step 4; lower training\.learning"):
        train_on_task([overflowing, task[1]], create_recipe(optimiser=optimiser))


def test_a_seed_fixes_the_weights(task):
    first, repeated, other = (train_on_task(task, create_recipe(), seed)[0] for seed in (1, 1, 2))
    assert have_equal_weights(first, repeated)
    assert not have_equal_weights(first, other)


def interrupt_training(task, recipe, path, at, seed=0):
    with pytest.raises(KeyboardInterrupt):
        train_on_task(task, recipe, seed, InterruptingCheckpoint(path, f"seed {seed}", at))


@pytest.mark.parametrize("optimiser", ["soap", "muon", "adam"])
@pytest.mark.parametrize("at", [3, 4, 11, 12])
def test_a_resumed_run_ends_with_the_same_weights(task, tmp_path, caplog, optimiser, at):
    recipe = create_recipe(
        {"dropout": 0.3}, optimiser=optimiser, batch_size=200, frozen_norm_share=0.25
    )
    interrupt_training(task, recipe, tmp_path / "checkpoint.pt", at)
    with caplog.at_level(logging.INFO):
        resumed, record = train_on_task(
            task, recipe, checkpoint=Checkpoint(tmp_path / "checkpoint.pt", "seed 0")
        )
    assert f"resuming at step {at} of 12" in caplog.text
    uninterrupted, uninterrupted_record = train_on_task(task, recipe)
    assert have_equal_weights(resumed, uninterrupted)
    assert record["history"] == uninterrupted_record["history"]


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("defect", ["other inputs", "truncated", "pickled code"])
def test_an_invalid_checkpoint_is_logged_and_ignored(task, tmp_path, caplog, defect):
    path = tmp_path / "checkpoint.pt"
    interrupt_training(task, create_recipe(), path, at=5, seed=int(defect == "other inputs"))
    if defect == "truncated":
        path.write_bytes(path.read_bytes()[:1000])
    if defect == "pickled code":
        torch.save({"fingerprint": "seed 0", "state": Payload(tmp_path / "ran")}, path)
    with caplog.at_level(logging.INFO):
        learner, _ = train_on_task(task, create_recipe(), checkpoint=Checkpoint(path, "seed 0"))
    assert str(path) in caplog.text
    assert not (tmp_path / "ran").exists()
    assert have_equal_weights(learner, train_on_task(task, create_recipe())[0])


def test_65_items_train_in_batches_of_64(task, tmp_path):
    _, record = train_on_task(
        [create_colour_task(tmp_path, 65, 5), task[1]],
        create_recipe(batch_size=64, steps_per_epoch=None),
    )
    assert [epoch["step"] for epoch in record["history"]] == [1, 2, 3]


def test_saved_weights_give_the_same_predictions(task, trained, tmp_path):
    save_learner(trained, tmp_path / "weights.safetensors")
    loaded = load_learner(tmp_path / "weights.safetensors")
    assert predict_answers(loaded, *task[2], HARDWARE).equals(
        predict_answers(trained, *task[2], HARDWARE)
    )


def test_only_a_corrupt_weights_file_is_blamed_on_the_file(trained, tmp_path):
    save_learner(trained, path := tmp_path / "weights.safetensors")
    with mock.patch("bigmost.training.weights.build_model") as build_model:
        build_model.return_value = torch.nn.Linear(1, 1)
        with pytest.raises(InputError, match="is intact, but does not fit"):
            load_learner(path)
        build_model.side_effect = ZeroDivisionError
        with pytest.raises(ZeroDivisionError):
            load_learner(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="delete it"):
        load_learner(path)


@pytest.mark.parametrize("removed_keys", [{}, {"state_rate": 0.1}], ids=["0.1", "0.4"])
def test_weights_saved_by_an_earlier_version_open(task, trained, tmp_path, removed_keys):
    recipe = trained.recipe.model_dump()
    del recipe["features"]["objects"], recipe["training"]["overfit_limit"]
    for key in ("stem_coordinates", "pytorch1_init", "answer_classes"):
        del recipe["network"][key]
    recipe["training"] |= removed_keys
    description = {"format_version": 1, "recipe": recipe, "words": trained.vocabulary.words}
    save_file(trained.model.state_dict(), tmp_path / "old", {"bigmost": json.dumps(description)})
    assert compute_accuracy(load_learner(tmp_path / "old"), task[2]) == compute_accuracy(
        trained, task[2]
    )


def test_case_spacing_and_a_full_stop_do_not_change_an_answer(task, trained):
    store, examples = task[2]
    variant = examples.assign(
        sentence=" " + examples["sentence"].str.upper().str.replace(" ", "  ") + ". "
    )
    actual, expected = (
        predict_answers(trained, store, each, HARDWARE)["probability"]
        for each in (variant, examples)
    )
    assert actual.equals(expected)


def test_an_unknown_word_is_rejected_with_the_known_ones(task, trained):
    store, examples = task[2]
    with pytest.raises(InputError, match="never saw the word 'huge'; it knows: big, blue, is,"):
        predict_answers(
            trained, store, examples.assign(sentence="The red square is huge"), HARDWARE
        )


def test_items_with_uneven_numbers_of_sentences_each_get_their_own_answer(task, trained):
    store, examples = task[2]
    swapped = examples.assign(sentence=examples["sentence"].str.replace("big", "small"))
    uneven = pd.concat([examples, swapped, swapped[::3]]).sample(frac=1, random_state=0)
    together = predict_answers(trained, store, uneven, HARDWARE)["probability"]
    one_by_one = [
        predict_answers(trained, store, uneven[n : n + 1], HARDWARE)["probability"].item()
        for n in range(30)
    ]
    assert together[:30].tolist() == pytest.approx(one_by_one, abs=0.02)


@pytest.mark.parametrize("network", [{}, CELLWISE | {"cell_share": 0.5}])
def test_projecting_the_features_once_gives_the_same_losses(task, monkeypatch, network):
    def compute_losses():
        recipe = create_recipe({"components": 2} | network, optimiser="adamw", flips=False)
        return [epoch["loss"] for epoch in train_on_task(task, recipe)[1]["history"]]

    with mock.patch.object(
        Images, "precompute_transform", autospec=True, side_effect=Images.precompute_transform
    ) as spy:
        actual = compute_losses()
    assert spy.call_count == 2
    monkeypatch.setattr("bigmost.training.run.MAX_PRECOMPUTED_BYTES", 0)
    assert actual == pytest.approx(compute_losses(), rel=1e-3)
