"""One training step. On a GPU it is recorded once as a CUDA graph, and then replayed.

A step is hundreds of small kernels, and launching them from Python takes longer than they run.
"""

import os

import numpy as np
import torch
from torch import nn

from bigmost.models.interface import Model
from bigmost.runtime.recovery import NO_COMPILE_VARIABLE, NO_GRAPHS_VARIABLE, guard_fast_path
from bigmost.training.batch_norm import list_batch_norms
from bigmost.training.data import Dataset
from bigmost.training.optimisers import Optimiser

GRAPH_WARMUP_STEPS = 3
"""Libraries choose their kernels and allocate their workspaces during these."""
MIN_COMPILED_STEPS = 5000
"""Fusing kernels takes up to a minute, and a C compiler."""


class Stepper:
    def __init__(
        self, model: Model, optimiser: Optimiser, data: Dataset, steps: int = 0, replay: bool = True
    ) -> None:
        """`steps` is the length of the whole run, which decides whether to compile."""
        self.optimiser, self.data, self.hardware = optimiser, data, data.images.hardware
        is_static = replay and model.replayable and self.hardware.device.type == "cuda"
        self.replay = is_static and NO_GRAPHS_VARIABLE not in os.environ
        self.compiles = (
            self.replay and steps >= MIN_COMPILED_STEPS and os.getenv(NO_COMPILE_VARIABLE) != "1"
        )
        self.loss = torch.compile(model.loss, dynamic=False) if self.compiles else model.loss
        self.sums = torch.zeros(2, device=self.hardware.device)
        """The loss and accuracy of the steps so far. Reading them would synchronise the GPU."""
        self.norms = nn.ModuleList(list_batch_norms(model))
        self.step_count, self.frozen_norms = 0, False

    def __call__(self, items: np.ndarray, view: int = 0, frozen_norms: bool = False) -> None:
        if frozen_norms != self.frozen_norms:  # the graph must be captured again
            self.step_count, self.frozen_norms = 0, frozen_norms
        if frozen_norms:
            self.norms.eval()
        images, tokens = self.data.get_inputs(items)
        if view:
            images = images.flip([axis for axis in (1, 2) if view & axis])
            images = images.transpose(1, 2).contiguous() if view & 4 else images
        batch = images, tokens, self.hardware.upload_array(self.data.answer[items])
        if self.replay and self.step_count >= GRAPH_WARMUP_STEPS:
            self._replay_step(batch)
        else:
            with guard_fast_path(NO_COMPILE_VARIABLE if self.compiles else None):
                self._run_step(*batch)
        self.optimiser.finish_step()
        self.step_count += 1

    def _run_step(self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor) -> None:
        with self.hardware.autocast():
            loss, logits = self.loss(images, tokens, answers)
        self.optimiser.minimise_loss(loss)
        self.sums += torch.stack([loss.detach(), ((logits > 0) == answers).float().mean()])

    def _replay_step(self, batch: tuple[torch.Tensor, ...]) -> None:
        if self.step_count == GRAPH_WARMUP_STEPS:
            self.graph = torch.cuda.CUDAGraph()
            self.static_inputs = [part.clone() for part in batch]
            with guard_fast_path(NO_GRAPHS_VARIABLE), torch.cuda.graph(self.graph):
                self._run_step(*self.static_inputs)
        for recorded, part in zip(self.static_inputs, batch, strict=True):
            recorded.copy_(part)
        self.graph.replay()
