"""The GPU's fast paths must compute what the plain ones do."""

import json

import numpy as np
import pandas as pd
import pytest
import torch

from bigmost.experiment.config import load_config
from bigmost.runtime.hardware import Hardware, choose_hardware
from bigmost.training.checkpoints import Checkpoint
from bigmost.training.data import Dataset, Images
from bigmost.training.loop import fit_model
from bigmost.training.optimisers import Optimiser
from bigmost.training.step import Stepper
from bigmost.training.vocabulary import Vocabulary
from bigmost.training.weights import create_learner
from tests.fixtures import InterruptingCheckpoint
from tests.projects import Project

pytestmark = pytest.mark.slow

MODELS = [
    ("paper", "size", "film"),
    ("paper", "size", "stacked-attention"),
    ("paper", "most", "text-only"),
    ("compact", "size", "film-told-opposites"),
    ("compact", "size", "degree"),
    ("compact", "most", "film"),
    ("compact", "most", "counter"),
]
SENTENCES = ["the red circle is a big circle", "the square is small", "all red shapes are squares"]


def prepare_training(preset, study, name, hardware, **network):
    settings = {"models": list({"film", name}), "network": {"state": 32, "dropout": 0} | network}
    config = load_config(overrides={"preset": preset, study: settings})
    recipe = getattr(config, study).model_definitions[name].recipe
    rng = np.random.default_rng(0)
    examples = pd.DataFrame(
        {"image": range(64), "sentence": rng.choice(SENTENCES, 64), "answer": rng.random(64) < 0.5}
    )
    images = Images(rng.random((64, *recipe.features.shape)).astype(np.float16), hardware)
    data = Dataset(images, examples, Vocabulary(SENTENCES))
    torch.manual_seed(0)
    model = create_learner(recipe, Vocabulary(SENTENCES)).model
    model.calibrate(torch.from_numpy(images.store).float())
    return model.to(hardware.device), data, recipe.training


def compute_losses(model, data, training):
    stepper, actual = Stepper(model, Optimiser(model, training), data), []
    batches = data.iterate_batches(16, 1, seed=0, start=0)
    for step in range(12):
        # At higher rates, the paper's model amplifies rounding errors to a fifth of its loss.
        stepper.optimiser.rate.fill_(training.learning_rate * step / 250)
        stepper(next(batches), frozen_norms=step >= 6)
        actual.append(stepper.sums[0].item())
    return np.diff(actual, prepend=0)


@pytest.mark.parametrize("model", MODELS, ids="-".join)
def test_replayed_steps_on_a_gpu_have_the_losses_of_a_cpu(model):
    actual, expected = (
        compute_losses(*prepare_training(*model, hardware))
        for hardware in (
            choose_hardware("cuda", "float32"),
            Hardware(torch.device("cpu"), torch.float32),
        )
    )
    assert actual == pytest.approx(expected, rel=0.02)


def test_non_resident_features_give_the_same_losses(monkeypatch):
    hardware = choose_hardware("cuda", "float32")
    expected = compute_losses(*prepare_training(*MODELS[0], hardware))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (0, 0))
    model, data, training = prepare_training(*MODELS[0], hardware)
    assert data.images.resident is None
    assert compute_losses(model, data, training) == pytest.approx(expected, rel=0.02)


def test_a_run_resumes_on_a_gpu_with_the_same_dropout(tmp_path):
    def compute_history(checkpoint):
        model, data, training = prepare_training(
            *MODELS[0], choose_hardware("cuda", "float32"), dropout=0.5
        )
        short = {"epochs": 10, "batch_size": 32, "learning_rate": 1e-5}
        epochs = fit_model(model, data, data, training.model_copy(update=short), 0, checkpoint)
        return [epoch["loss"] for epoch in epochs]

    with pytest.raises(KeyboardInterrupt):
        compute_history(InterruptingCheckpoint(tmp_path / "checkpoint.pt", "", at=9))
    resumed = compute_history(Checkpoint(tmp_path / "checkpoint.pt", ""))
    assert resumed == pytest.approx(compute_history(None), rel=0.02)


def test_float32_convolutions_are_not_rounded_to_tf32():
    device = choose_hardware("cuda", "float32").device
    maps, kernels = torch.randn(16, 128, 32, 32), torch.randn(128, 128, 3, 3)
    expected = torch.conv2d(maps.double(), kernels.double())
    actual = torch.conv2d(maps.to(device), kernels.to(device)).cpu()
    assert (actual - expected).norm() < 2e-5 * expected.norm()  # TF32 gives 3e-4


FAULTY_MODEL = """
import os

import torch

from bigmost.config.networks import FilmOptions as NetworkOptions
from bigmost.models import film


class Network(film.Network):
    def loss(self, images, tokens, answers):
        {fault}
        return super().loss(images, tokens, answers)
"""
FAULTS = {
    "synchronises": "images.sum().item()",
    "greedy": "torch.empty(0 if os.getenv('BIGMOST_EXCLUSIVE_GPU') else 2**42, device='cuda')",
}
OWN = {"items": "config/examples/own-images/items.csv", "models": ["film"]}
COMPILED = {"own.training": {"epochs": 2, "steps_per_epoch": 2500, "batch_size": 32}}


def test_the_defaults_learn_through_the_workflow_with_jobs_sharing_a_gpu(tmp_path):
    """The defaults are bfloat16, CUDA graphs and, from 5,000 steps, torch.compile."""
    project = Project.create(tmp_path, {"studies": ["own"], "own": OWN} | COMPILED)
    project.environment = {"TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "compiled")}
    assert "restarting" not in project.run("own")
    assert any(tmp_path.glob("compiled/**/*.cubin"))
    assert project.read_table("compact/own/models.csv")["mean"].item() > 0.75
    for path in tmp_path.glob("results/compact/own/runs/*/*/*/run.json"):
        hardware = json.loads(path.read_text())["hardware"]
        assert (hardware["device"], hardware["precision"]) == (
            torch.cuda.get_device_name(),
            "bfloat16",
        )


def test_a_failed_compilation_costs_no_run(tmp_path):
    project = Project.create(tmp_path, {"studies": ["own"], "seeds": [0], "own": OWN} | COMPILED)
    caches = dict.fromkeys(["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"], str(tmp_path / "cache"))
    project.environment = {"CC": "false", **caches}
    assert "restarting this job with TORCH_COMPILE_DISABLE=1" in project.run("own")
    assert project.read_table("compact/own/models.csv")["mean"].item() > 0.75


def test_a_failed_capture_and_a_full_gpu_cost_no_run(tmp_path):
    definitions = {name: {"network": {"architecture": name}} for name in FAULTS}
    own = OWN | {"models": list(FAULTS), "model_definitions": definitions}
    project = Project.create(tmp_path, {"studies": ["own"], "seeds": [0], "own": own})
    (tmp_path / "models").mkdir()
    for name, fault in FAULTS.items():
        (tmp_path / f"models/{name}.py").write_text(FAULTY_MODEL.format(fault=fault))
    output = project.run("own")
    assert "restarting this job with BIGMOST_NO_CUDA_GRAPHS=1" in output
    assert "restarting this job with BIGMOST_EXCLUSIVE_GPU=1" in output
    assert project.read_table("compact/own/models.csv")["mean"].min() > 0.75
