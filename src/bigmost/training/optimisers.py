"""Assign an update rule to each parameter, and schedule the learning rate."""

from collections import defaultdict

import torch
from torch import nn

from bigmost.config.recipe import Training
from bigmost.models.interface import Model
from bigmost.training.update_rules import Adam, Muon, Soap, UpdateRule

MATRIX_RULES: dict[str, type[UpdateRule]] = {"muon": Muon, "soap": Soap}


class Optimiser:
    def __init__(self, model: Model, training: Training) -> None:
        self.parameters: list[torch.Tensor] = [p for p in model.parameters() if p.requires_grad]
        self.rate = self.parameters[0].new_tensor(training.learning_rate)
        tables = {layer.weight for layer in model.modules() if isinstance(layer, nn.Embedding)}
        groups: dict[torch.Size | None, list[torch.Tensor]] = defaultdict(list)
        for each in self.parameters:
            is_matrix = each.ndim == 2 and min(each.shape) > 1 and each not in tables
            stacked = is_matrix and training.optimiser in MATRIX_RULES
            groups[each.shape if stacked else None].append(each)
        self.rules = [
            (MATRIX_RULES[training.optimiser] if shape else Adam)(parameters, training)
            for shape, parameters in groups.items()
        ]
        self.state = [tensor for rule in self.rules for tensor in rule.state]

    def minimise_loss(self, loss: torch.Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        gradient_of = dict(zip(self.parameters, gradients, strict=True))
        with torch.no_grad():
            for rule in self.rules:
                rule.step([gradient_of[each] for each in rule.parameters], self.rate)

    def finish_step(self) -> None:
        for rule in self.rules:
            rule.finish_step()


def compute_learning_rate(training: Training, step: int, steps: int) -> float:
    warmup_factor = (step + 1) / (training.warmup_steps + 1)
    decay_factor = (steps - step) / max(1, training.decay_share * steps)
    return training.learning_rate * min(1, warmup_factor, decay_factor)
