"""Pinned outputs. A change to one of them makes results that users have stored out of date."""

import pandas as pd
import pytest
import torch

from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.runtime.hardware import choose_hardware
from bigmost.specs.sources import read_lock_file
from bigmost.training.optimisers import Optimiser
from bigmost.training.run import train_model
from tests.golden import list_files, load_expected, round_values, summarise_array, summarise_parquet
from tests.golden.lock import build_lock
from tests.test_models import (
    ALL_MODELS,
    build_from_definition,
    load_definition,
    sample_images,
    sample_tokens,
)
from tests.test_training import create_colour_task, create_recipe


@pytest.fixture(scope="module")
def results(smoke):
    return smoke[0].directory / "results"


def test_smoke_writes_the_pinned_files_and_columns(results):
    actual = {
        name: path.read_text().partition("\n")[0] if name.endswith(".csv") else None
        for name, path in list_files(results / "smoke").items()
    }
    assert actual == load_expected("files", actual)


def test_smoke_generates_the_pinned_data(results):
    summarisers = {".parquet": summarise_parquet, ".npy": summarise_array}
    actual = {
        name: summarisers[path.suffix](path)
        for name, path in list_files(results / "cache/pools").items()
        if path.suffix in summarisers
    }
    expected = load_expected("data", actual)
    assert actual.keys() == expected.keys()
    for name, (description, *means) in actual.items():
        # The stimuli are redrawn until their areas match, so one rounding error moves objects.
        tolerance = 0.02 if name.startswith("most-stimuli") else 1e-4
        assert description == expected[name][0], name
        assert means == pytest.approx(expected[name][1:], rel=tolerance), name


def test_smoke_gives_the_pinned_predictions(results):
    actual = {
        name: round_values(pd.read_csv(path)["probability"][:6])
        for name, path in list_files(results / "smoke", "*/runs/**/*.csv").items()
    }
    for name, expected in load_expected("predictions", actual).items():
        # SOAP and Muon amplify rounding errors: processors differ by up to 0.009.
        tolerance = 0.001 if "/degree/" in name else 0.02
        assert actual[name] == pytest.approx(expected, abs=tolerance), name


def compute_first_losses(definition, training):
    images, tokens = sample_images(definition.features), sample_tokens(6, 3)
    answers = torch.rand(6, 3) < 0.5
    model = build_from_definition(definition)
    model.calibrate(images)
    optimiser, losses = Optimiser(model, training), []
    for _ in range(2):
        loss, _ = model.loss(images, tokens, answers)
        optimiser.minimise_loss(loss)
        losses.append(loss.item())
    return round_values(losses)


def test_every_model_has_the_pinned_losses_before_and_after_a_step():
    training = load_config(overrides={"preset": "paper"}).size.training
    training = training.model_copy(update={"learning_rate": 1e-5})
    actual = {
        f"{preset} {study} {name}": compute_first_losses(
            load_definition(preset, study, name), training
        )
        for preset in ("compact", "paper")
        for study, names in ALL_MODELS.items()
        for name in names
    }
    for name, expected in load_expected("losses", actual).items():
        assert actual[name] == pytest.approx(expected, rel=1e-3), name


def test_the_presets_have_the_pinned_keys():
    actual = {}
    for preset in ("compact", "paper", "smoke"):
        for run in Experiment(load_config(overrides={"preset": preset, "seeds": [0]})).runs:
            actual[run.directory] = f"{run.run.key}/{run.answers.key}"
    assert actual == load_expected("keys", actual)


def test_the_source_lock_file_is_up_to_date():
    assert read_lock_file() == build_lock(), "run: make lock-sources"


def test_the_training_loop_has_the_pinned_losses_with_each_optimiser(tmp_path):
    task, actual = [create_colour_task(tmp_path, 128, seed) for seed in range(2)], {}
    for optimiser in ("adam", "adamw", "muon", "soap"):
        recipe = create_recipe(optimiser=optimiser, epochs=4, steps_per_epoch=1, warmup_steps=2)
        _, record = train_model(recipe, *task, [], 0, choose_hardware("cpu", "float32"))
        actual[optimiser] = round_values(epoch["loss"] for epoch in record["history"])
    for optimiser, expected in load_expected("training", actual).items():
        assert actual[optimiser] == pytest.approx(expected, rel=2e-3), optimiser
