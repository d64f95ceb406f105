"""The baseline's optimiser for the papers' models: torch's own Adam, with its defaults."""

import torch

from bigmost.config.recipe import Training
from bigmost.models.interface import Model
from bigmost.training.optimisers import Optimiser


class PlainAdam(Optimiser):
    def __init__(self, model: Model, training: Training) -> None:
        super().__init__(model, training)
        self.adam = torch.optim.Adam(
            self.parameters, training.learning_rate, weight_decay=training.weight_decay
        )

    def minimise_loss(self, loss: torch.Tensor) -> None:
        loss.backward()
        self.adam.step()
        self.adam.zero_grad()
