import copy

import pytest
import torch
from torch import nn

from bigmost.models.interface import Model
from bigmost.training.optimisers import Optimiser
from bigmost.training.update_rules import SOAP_BETAS


class Layers(nn.Sequential, Model):
    pass


def create_reference_optimisers(model, name, rate, decay):
    matrices = [layer.weight for layer in model[1:-1]]
    rest = [model[0].weight, model[-1].weight, *(layer.bias for layer in model[1:])]
    if name != "muon":
        kind = torch.optim.Adam if name == "adam" else torch.optim.AdamW
        return [kind(matrices + rest, rate, weight_decay=decay)]
    return [
        torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, weight_decay=decay),
    ]


@pytest.mark.parametrize("name", ["adam", "adamw", "muon"])
def test_steps_match_torch_optimisers(config, name):
    torch.manual_seed(0)
    sizes = [(8, 8), (8, 8), (8, 20), (20, 6), (6, 1)]
    start = Layers(nn.Embedding(50, 8), *(nn.Linear(*size) for size in sizes))
    model, reference_model = copy.deepcopy(start), copy.deepcopy(start)
    changes = {"optimiser": name, "learning_rate": 0.01, "weight_decay": 0.5}
    optimiser = Optimiser(model, config.size.training.model_copy(update=changes))
    references = create_reference_optimisers(reference_model, name, 0.01, 0.5)

    # A loss that is linear in the weights gives both the same, full-rank gradients.
    for _ in range(5):
        slopes = [torch.randn_like(each) for each in start.parameters()]
        actual, expected = (
            sum((each * slope).sum() for each, slope in zip(m.parameters(), slopes, strict=True))
            for m in (model, reference_model)
        )
        optimiser.minimise_loss(actual)
        expected.backward()
        for reference in references:
            reference.step()
            reference.zero_grad()
    for before, a, b in zip(
        *(m.parameters() for m in (start, model, reference_model)), strict=True
    ):
        assert (a - b).norm() < 0.04 * (b - before).norm()


def fit_matrix(config, name, compute_loss, shape, steps, rate, **changes):
    """Return a matrix that starts at zero, after steps on `compute_loss(matrix, step)`."""
    model = Layers(nn.Identity(), nn.Linear(*reversed(shape), bias=False))
    matrix = nn.init.zeros_(model[1].weight)
    changes |= {"optimiser": name, "learning_rate": rate, "weight_decay": 0.1}
    optimiser = Optimiser(model, config.size.training.model_copy(update=changes))
    for step in range(steps):
        optimiser.minimise_loss(compute_loss(matrix, step))
        optimiser.finish_step()
    return matrix.detach()


@pytest.mark.parametrize("shape", [(6, 6), (5, 9), (200, 7), (7, 200)])
def test_soap_is_adamw_where_the_eigenvectors_are_the_axes(config, shape):
    # Their order keeps changing, so the moments must follow them from one basis to the next.
    torch.manual_seed(0)
    slopes = torch.randn(65, min(shape))
    actual = fit_matrix(
        config, "soap", lambda m, step: m.diagonal() @ slopes[step], shape, 65, 0.01
    )
    expected = torch.zeros(shape, requires_grad=True)
    reference = torch.optim.AdamW([expected], 0.01, SOAP_BETAS, weight_decay=0.1)
    for slope in slopes:
        (expected.diagonal() @ slope).backward()
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(actual, expected.detach())


@pytest.mark.parametrize("correlated", ["inputs", "outputs"])
@pytest.mark.parametrize("max_dimension", [15, 16, 640])
def test_soap_converges_faster_than_adamw_along_correlated_axes_up_to_the_maximum(
    config, correlated, max_dimension
):
    torch.manual_seed(0)
    mixing = torch.logspace(0, -1, 16)[:, None] * torch.linalg.qr(torch.randn(16, 16)).Q
    target, noise = torch.randn(16, 16) / 10, torch.randn(200, 64, 16)

    def compute_loss(matrix, step):
        error = (matrix - target).T if correlated == "inputs" else matrix - target
        return (noise[step] @ mixing @ error).square().mean()

    changes = {"max_rotated_dimension": max_dimension}
    soap, adamw = (
        (fit_matrix(config, name, compute_loss, (16, 16), 200, 1e-2, **changes) - target).norm()
        for name in ("soap", "adamw")
    )
    assert (soap < adamw / 3) == (max_dimension >= 16)
