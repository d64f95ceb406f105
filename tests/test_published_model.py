"""FiLM under `paper`, against the outputs of the authors' own modules and their published sizes."""

import pytest
import torch
from safetensors.torch import load_file

from bigmost.experiment.config import load_config
from bigmost.models.interface import Inputs, build_model
from bigmost.models.layers import BatchNorm, Conv
from bigmost.training.optimisers import Optimiser

# The reference files have the published architecture, with these sizes.
REFERENCE_SIZES = {
    "embedding": 6,
    "state": 16,
    "stem": [{"channels": 8}],
    "pooled_channels": 10,
    "hidden": 14,
}
WORDS = ["word"] * 20
CLASSIFIER_INDICES = {
    "off": {"project": 0, "hidden": 4, "answer": 6},
    "on": {"project": 0, "map_norm": 1, "hidden": 5, "hidden_norm": 6, "answer": 8},
}


def load_recipe(study="size", model="film", **changes):
    section = {"models": list({"film", model})} | changes
    config = load_config(overrides={"preset": "paper", study: section})
    return getattr(config, study).model_definitions[model]


def build_full_size_model(study="size", model="film", **network):
    recipe = load_recipe(study, model, network=network)
    return build_model(recipe.network, Inputs(recipe.features.shape[-1], WORDS))


def map_module_names(batch_norm):
    """Return the authors' name for each of our modules that has weights."""
    names = {
        "encoder.embedding": "sentence.encoder_embed",
        "encoder.rnn": "sentence.encoder_rnn",
        "film": "sentence.decoder_linear",
        "stem.0": "image.stem.0",
        "stem.1": "image.stem.1",
    }
    for index in range(4):
        for name, reference_name in {
            "project": "input_proj",
            "conv": "conv1",
            "norm": "bn1",
        }.items():
            names[f"blocks.{index}.{name}"] = f"image.{index}.{reference_name}"
    for name, index in CLASSIFIER_INDICES[batch_norm].items():
        names[f"classifier.{name}"] = f"image.classifier.{index}"
    return names


def load_reference_weights(model, tensors, batch_norm):
    state = {}
    for name, reference_name in map_module_names(batch_norm).items():
        module = model.get_submodule(name)
        weights = {
            key.removeprefix(f"{reference_name}."): value
            for key, value in tensors.items()
            if key.startswith(f"{reference_name}.")
        }
        if isinstance(module, Conv):
            kernels = weights["weight"].permute(0, 2, 3, 1)
            if module.position_weight is not None:
                # Their coordinates are (column, row), and ours are (row, column).
                weights["position_weight"] = kernels[..., -2:].flip(-1).flatten()
                kernels = kernels[..., :-2]
            weights["weight"] = kernels.flatten(1)
        state |= {f"{name}.{key}": value for key, value in weights.items()}
    model.load_state_dict(state)


@pytest.mark.parametrize("fast_paths", [True, False], ids=["fast", "plain"])
@pytest.mark.parametrize("batch_norm", ["off", "on"])
def test_scores_and_losses_equal_those_of_the_authors_modules(reference, batch_norm, fast_paths):
    tensors = load_file(reference / f"film/norm-{batch_norm}.safetensors")
    recipe = load_recipe(
        network=REFERENCE_SIZES | {"classifier_batch_norm": batch_norm},
        training={"learning_rate": 3e-4},
    )
    model = build_model(recipe.network, Inputs(12, WORDS, fast_paths))
    load_reference_weights(model, tensors, batch_norm)
    *batches, (test_images, test_tokens, _) = zip(
        tensors["features"].permute(0, 1, 3, 4, 2),
        tensors["tokens"][:, :, None],
        tensors["answers"][:, :, None] == 5,
        strict=True,
    )

    scores_before = model.eval().compute_scores(test_images, test_tokens)[:, 0]
    torch.testing.assert_close(scores_before, tensors["scores_before"], atol=1e-4, rtol=0)
    no, yes = tensors["scores_before"][:, 4:].split(1, dim=1)
    torch.testing.assert_close(model(test_images, test_tokens), yes - no, atol=2e-4, rtol=0)

    optimiser, losses = Optimiser(model.train(), recipe.training), []
    for batch in batches:
        losses.append(model.loss(*batch)[0])
        optimiser.minimise_loss(losses[-1])
    torch.testing.assert_close(torch.stack(losses), tensors["losses"], atol=1e-4, rtol=0)

    # Adam amplifies the rounding noise in the gradients of biases that precede batch norm.
    scores_after = model.eval().compute_scores(test_images, test_tokens)[:, 0]
    torch.testing.assert_close(scores_after, tensors["scores_after"], atol=5e-3, rtol=0)


@pytest.mark.parametrize("study", ["size", "most"])
def test_initial_weights_have_the_distributions_of_pytorch_1(study):
    torch.manual_seed(0)
    model = build_full_size_model(study, state=16)
    # Each tensor, scaled so that it should be uniform in (-1, 1).
    samples = []
    for layer in model.modules():
        if isinstance(layer, BatchNorm) and layer.affine:
            samples.append(2 * layer.weight - 1)
        elif isinstance(layer, Conv | torch.nn.Linear):
            position_weight = getattr(layer, "position_weight", None)
            position_count = 0 if position_weight is None else position_weight.numel()
            fan_in = (layer.weight.numel() + position_count) / len(layer.bias)
            samples += [layer.weight * (fan_in / 6) ** 0.5, layer.bias * fan_in**0.5]
    for sample in samples:
        assert sample.abs().max() <= 1.0001
        if sample.numel() >= 128:
            assert sample.std().item() == pytest.approx(3**-0.5, abs=0.08)


@pytest.mark.parametrize(
    ("study", "name", "has_coordinates", "class_count"),
    [
        ("size", "film", True, 6),
        ("size", "film-pixels", False, 6),
        ("most", "film", False, 2),
        ("most", "film-pre", True, 2),
    ],
)
def test_only_a_stem_without_strides_gets_coordinates(study, name, has_coordinates, class_count):
    with torch.device("meta"):
        model = build_full_size_model(study, name)
    assert (model.stem[0].position_weight is not None) == has_coordinates
    assert model.blocks[0].project.position_weight is not None
    assert model.classifier.answer.out_features == class_count


def test_each_part_has_the_published_parameter_count():
    with torch.device("meta"):
        model = build_full_size_model()
    expected = {
        "encoder": 20 * 200 + 3 * 4096 * (200 + 4096 + 2),
        "film": (4096 + 1) * 4 * 2 * 128,
        "stem": (1026 * 9 + 1) * 128 + 2 * 128,
        "blocks": 4 * ((130 + 1) * 128 + (128 * 9 + 1) * 128),
        "classifier": (130 + 1) * 512 + (512 + 1) * 1024 + (1024 + 1) * 6,
    }
    actual = {
        name: sum(p.numel() for p in part.parameters()) for name, part in model.named_children()
    }
    assert {name: count for name, count in actual.items() if count} == expected
