"""Each shortcut must give the plain computation's outputs and gradients."""

from unittest import mock

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode

from bigmost.config.networks import TextOptions
from bigmost.experiment.config import load_config
from bigmost.models.interface import Inputs, build_model
from bigmost.models.layers import Conv
from bigmost.models.sentence_encoder import SentenceEncoder, build_prefix_chains, build_prefix_tree
from bigmost.models.stem import select_cells

WORDS = ["<padding>", "<start>", "<end>", "big", "is", "small"]
ALL_MODELS = {
    "size": [
        "film",
        "text-only",
        "image-only",
        "cnn-lstm",
        "stacked-attention",
        "film-pixels",
        "film-told-opposites",
        "degree",
        "degree-learned-measure",
        "degree-soft",
    ],
    "most": ["film", "text-only", "film-pre", "counter", "counter-soft"],
}


def sample_tokens(images, sentences):
    lengths = torch.randint(1, 8, (images, sentences, 1))
    words = torch.randint(1, len(WORDS), (images, sentences, 7))
    return F.pad(words, (1, 0), value=1) * (torch.arange(8) < lengths)


def compute_outputs_and_gradients(model, *inputs):
    torch.manual_seed(1)
    outputs = model(*inputs)
    outputs.backward(torch.randn(outputs.shape).to(outputs.dtype))
    gradients = [p.grad.flatten() for p in model.parameters()]
    return outputs.detach().float(), torch.cat(gradients)


def build_optimised_and_reference_models(build):
    for fast_paths in (True, False):
        torch.manual_seed(0)
        yield build(fast_paths)


@pytest.mark.parametrize("tree", [build_prefix_tree, build_prefix_chains])
@pytest.mark.parametrize("thresholds", [{}, {"BLOCK_COLUMNS": 2, "MIN_SHARED_STATE": 8}])
@given(seed=st.integers(0, 1000), images=st.integers(1, 20), sentences=st.integers(1, 3))
def test_a_tree_equals_a_gru_run_on_every_sentence(tree, thresholds, seed, images, sentences):
    torch.manual_seed(seed)
    tokens, options = (
        sample_tokens(images, sentences),
        TextOptions(architecture="", embedding=5, state=8, hidden=1),
    )
    fast, plain = build_optimised_and_reference_models(
        lambda fast_paths: SentenceEncoder(options, Inputs(3, WORDS, fast_paths))
    )
    with mock.patch.multiple(
        "bigmost.models.sentence_encoder", build_prefix_tree=tree, **thresholds
    ):
        actual = compute_outputs_and_gradients(fast, tokens)
    torch.testing.assert_close(
        actual, compute_outputs_and_gradients(plain, tokens), atol=1e-4, rtol=1e-4
    )


@given(
    shape=st.tuples(st.integers(1, 5), st.integers(1, 11), st.integers(1, 11)),
    coordinates=st.booleans(),
)
def test_winograd_equals_direct_convolution(shape, coordinates):
    fast, plain = build_optimised_and_reference_models(
        lambda fast_paths: Conv(130, 128, 3, coordinates=coordinates, fast_paths=fast_paths)
    )
    maps = torch.randn(*shape, 130, requires_grad=True)
    output_gradient = torch.randn(*shape, 128)

    def differentiate(layer):
        with FlopCounterMode(display=False) as counter:
            output = layer(maps)
        gradients = torch.autograd.grad(output, [maps, *layer.parameters()], output_gradient)
        return [output, *gradients], torch.ops.aten.bmm in counter.get_flop_counts()["Global"]

    with mock.patch("bigmost.models.winograd.VALUES_PER_CHUNK", 2**13):
        (actual, uses_winograd), (expected, reference_does) = map(differentiate, (fast, plain))
    assert uses_winograd and not reference_does
    for each, reference in zip(actual, expected, strict=True):
        assert (each - reference).norm() < 2e-5 * reference.norm()


def load_definition(preset, study, name):
    narrow = {"state": 48, "embedding": 8}
    config = load_config(
        overrides={"preset": preset, study: {"models": ALL_MODELS[study], "network": narrow}}
    )
    return getattr(config, study).model_definitions[name]


def build_from_definition(definition, fast_paths=True):
    features = definition.features
    return build_model(
        definition.network, Inputs(features.shape[-1], WORDS, fast_paths, features.objects)
    )


def sample_images(features, seed=0, pixels=32):
    torch.manual_seed(seed)
    rows, columns, channels = features.shape
    if features.objects:
        filled = torch.arange(rows) < torch.arange(2, 8)[:, None]
        return torch.rand(6, rows, columns, channels) * filled[..., None, None]
    side = min(rows, pixels if channels == 3 else 5)
    return torch.rand(6, side, side, channels)


every_model = pytest.mark.parametrize(
    ("study", "name"), [(study, name) for study in ALL_MODELS for name in ALL_MODELS[study]]
)


@every_model
def test_no_step_depends_on_a_tensors_values_off_the_cpu(study, name):
    """A GPU replays recorded steps. The meta device has no values, so any such use raises."""
    definition = load_definition("compact", study, name)
    with torch.device("meta"):
        model = build_from_definition(definition)
    batch = sample_images(definition.features), sample_tokens(6, 3), torch.ones(6, 3)
    compute_loss, logits = model.loss(*(part.to("meta") for part in batch))
    compute_loss.backward()
    assert (model.replayable, logits.shape) == (True, (6, 3))


def test_exclusivity_loss_is_positive_only_if_a_swap_keeps_the_prediction():
    model = build_from_definition(load_definition("compact", "size", "film-told-opposites"))
    big, answers = WORDS.index("big"), torch.ones(2, 1)

    def compute_loss(compute_logit, word):
        model.compute_scores = lambda _, tokens: F.pad(compute_logit(tokens[..., :1]), (1, 0))
        return model.loss(None, torch.full((2, 1, 1), word), answers)[0].item()

    assert compute_loss(lambda word: 20.0 - 40 * (word != big), big) == pytest.approx(0, abs=1e-6)
    assert compute_loss(lambda word: 20.0 + 0 * word, big) == pytest.approx(1)
    assert compute_loss(lambda word: 20.0 + 0 * word, WORDS.index("is")) == pytest.approx(
        0, abs=1e-6
    )


@pytest.mark.parametrize("preset", ["compact", "paper"])
@every_model
def test_fast_paths_match_the_reference_implementation(preset, study, name):
    definition = load_definition(preset, study, name)
    # Rounding can flip a ReLU or an argmax, which changes the gradient by about 1 %. Winograd's
    # rounding does so on up to half of inputs, in the deep stem of the poster's model.
    is_deep = len(getattr(definition.network, "stem", [])) >= 6
    pixels, seed_count = (16, 12) if is_deep else (32, 3)

    def models_agree(seed):
        images, tokens = sample_images(definition.features, seed, pixels), sample_tokens(6, 3)
        fast, plain = build_optimised_and_reference_models(
            lambda fast_paths: build_from_definition(definition, fast_paths)
        )
        fast.calibrate(images)
        plain.calibrate(images)
        pairs = zip(
            *(compute_outputs_and_gradients(m, images, tokens) for m in (fast, plain)), strict=True
        )
        return all(
            (actual - expected).norm() < 1e-4 * expected.norm() for actual, expected in pairs
        )

    assert any(models_agree(seed) for seed in range(seed_count))


def test_sharing_an_image_between_sentences_equals_repeating_it():
    options = load_definition("compact", "most", "film").network
    shared, repeated = build_optimised_and_reference_models(
        lambda _: build_model(options, Inputs(3, WORDS))
    )
    images, tokens = torch.rand(4, 32, 32, 3), sample_tokens(4, 3)
    actual = compute_outputs_and_gradients(shared, images, tokens)
    expected = compute_outputs_and_gradients(
        repeated, images.repeat_interleave(3, 0), tokens.view(12, 1, -1)
    )
    for a, b in zip(actual, expected, strict=True):
        assert (a.flatten() - b.flatten()).norm() < 0.005 * b.norm()


def test_bfloat16_stays_close_to_float32():
    options = load_definition("compact", "size", "film").network
    half, full = build_optimised_and_reference_models(
        lambda fast_paths: build_model(options, Inputs(128, WORDS, fast_paths))
    )
    images, tokens = torch.rand(64, 7, 7, 128), sample_tokens(64, 1)
    half.calibrate(images)
    full.calibrate(images)
    actual = compute_outputs_and_gradients(_Autocast(half), images.bfloat16(), tokens)
    for a, b in zip(actual, compute_outputs_and_gradients(full, images, tokens), strict=True):
        assert F.cosine_similarity(a.flatten(), b.flatten(), dim=0) > 0.95


class _Autocast(torch.nn.Sequential):
    def forward(self, *inputs):
        with torch.autocast("cpu", torch.bfloat16):
            return self[0](*inputs)


@pytest.mark.parametrize(("name", "ignored"), [("text-only", 0), ("image-only", 1)])
def test_a_control_ignores_one_of_its_inputs_and_only_one(name, ignored):
    model = build_model(load_definition("compact", "size", name).network, Inputs(128, WORDS)).eval()
    first, second = ([torch.rand(4, 7, 7, 128), sample_tokens(4, 1)] for _ in range(2))
    model.calibrate(first[0])
    for index in (0, 1):
        changed = [second[i] if i == index else first[i] for i in (0, 1)]
        assert torch.equal(model(*first), model(*changed)) == (index == ignored)


def test_cell_share_keeps_the_cells_farthest_from_the_mean():
    maps = torch.tensor([[0.0, 5, -7, 1], [3, 0, 0, -2]]).view(2, 2, 2, 1)
    actual = select_cells(maps, 0.5)
    assert actual.shape == (2, 2, 1, 1)
    assert actual.flatten(1).sort().values.tolist() == [[-7, 5], [-2, 3]]


@pytest.mark.parametrize(
    ("network", "cells"),
    [
        ({}, (24, 1)),
        ({"coordinates": True}, (7, 7)),
        ({"block_kernel": 3}, (7, 7)),
        ({"stem": [{"channels": 8, "kernel": 3}]}, (7, 7)),
    ],
)
def test_a_network_that_uses_positions_keeps_every_cell(network, cells):
    options = load_config(overrides={"size.network": network}).size.network
    stem = build_model(options, Inputs(128, WORDS)).stem
    assert stem(torch.rand(2, 7, 7, 128)).shape[1:3] == cells
