"""The one training loop."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from bigmost.base.errors import InputError
from bigmost.base.progress import Progress
from bigmost.config.recipe import Training
from bigmost.models.interface import Model
from bigmost.training.batch_norm import recompute_statistics
from bigmost.training.checkpoints import Checkpoint
from bigmost.training.data import Dataset
from bigmost.training.optimisers import Optimiser, compute_learning_rate
from bigmost.training.predict import predict_probabilities
from bigmost.training.step import Stepper

log = logging.getLogger(__name__)


@dataclass
class State:
    model: Model
    tensors: list[torch.Tensor]
    """The optimiser's state, and this epoch's sums."""
    step: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)

    def get_state_dict(self) -> dict[str, Any]:
        return vars(self) | {"model": self.model.state_dict()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self.model.load_state_dict(saved["model"])
        for tensor, value in zip(self.tensors, saved["tensors"], strict=True):
            tensor.copy_(value)
        self.step, self.history = saved["step"], saved["history"]
        self.best_weights = saved["best_weights"]


def fit_model(
    model: Model,
    data: Dataset,
    validation: Dataset,
    training: Training,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> list[dict[str, float]]:
    """Train `model`, restore its best epoch on validation, and return each epoch's metrics."""
    device = data.images.hardware.device
    batch_shape = training.batch_size, training.sentences_per_image
    per_epoch = training.steps_per_epoch or data.count_batches(*batch_shape)
    steps = training.epochs * per_epoch
    optimiser = Optimiser(model, training)
    stepper = Stepper(model, optimiser, data, steps)
    state = State(model, [*optimiser.state, stepper.sums])
    if checkpoint and (saved := checkpoint.load()):
        state.load_state_dict(saved)
        log.info(f"resuming at step {state.step:,} of {steps:,}")

    first_frozen_step = steps - int(training.frozen_norm_share * steps)
    state_bytes = sum(tensor.nbytes for tensor in (*state.tensors, *model.parameters()))
    progress = Progress(steps, "steps")
    batches = data.iterate_batches(*batch_shape, seed, state.step)
    model.train()
    while state.step < steps and not _exceeds_overfit_limit(state.history, training.overfit_limit):
        # Dropout and flips follow from the step alone, so a resumed run repeats them.
        _get_generator(device).manual_seed(hash((seed, state.step)))
        optimiser.rate.fill_(compute_learning_rate(training, state.step, steps))
        stepper(
            next(batches),
            view=hash((state.step, seed)) % 8 if training.flips else 0,
            frozen_norms=state.step >= first_frozen_step,
        )
        state.step += 1
        ends_epoch = state.step % per_epoch == 0
        # Once the statistics are frozen, the weights adapt to them.
        if state.step == first_frozen_step or (ends_epoch and state.step < first_frozen_step):
            recompute_statistics(model, data, training, seed)
        if ends_epoch:
            _end_epoch(state, validation, *(stepper.sums / per_epoch).tolist())
            stepper.sums.zero_()
        accuracy = state.history[-1]["validation_accuracy"] if state.history else None
        progress.update(state.step, "" if accuracy is None else f", validation {accuracy:.3f}")
        if checkpoint and checkpoint.is_due(state_bytes):
            checkpoint.save(state.get_state_dict())
    model.load_state_dict(state.best_weights)
    return state.history


def _exceeds_overfit_limit(history: list[dict[str, float]], limit: float | None) -> bool:
    if limit is None or not history:
        return False
    return history[-1]["train_accuracy"] - history[-1]["validation_accuracy"] > limit


def _get_generator(device: torch.device) -> torch.Generator:
    if device.type == "cuda":
        return torch.cuda.default_generators[torch.cuda.current_device()]
    return torch.default_generator


def _end_epoch(state: State, validation: Dataset, loss: float, train_accuracy: float) -> None:
    if not np.isfinite(loss):
        raise InputError(f"the loss is {loss} at step {state.step:,}; lower training.learning_rate")
    accuracy = float(
        ((predict_probabilities(state.model, validation) > 0.5) == validation.answer).mean()
    )
    if all(accuracy >= epoch["validation_accuracy"] for epoch in state.history):
        weights = state.model.state_dict()
        state.best_weights = {name: value.clone() for name, value in weights.items()}
    epoch = {
        "epoch": len(state.history) + 1,
        "step": state.step,
        "loss": loss,
        "train_accuracy": train_accuracy,
        "validation_accuracy": accuracy,
    }
    state.history.append(epoch)
    log.debug(", ".join(f"{name} {value:.6g}" for name, value in epoch.items()))
    state.model.train()
