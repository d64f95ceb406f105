"""The interface of every network."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.architectures import import_architecture
from bigmost.config.networks import Options


@dataclass(frozen=True)
class Inputs:
    channels: int
    words: Sequence[str]
    """The word of each token. Token 0 is padding, and 1 and 2 start and end a sentence."""
    fast_paths: bool = True
    """If false, layers use the reference implementation, for tests and benchmarks."""
    objects: bool = False
    """An image's rows are the slots of `vision.objects`, not pixel positions."""


class Model(nn.Module):
    replayable = False
    """No shape or branch depends on a tensor's values, so a GPU can replay a recorded step."""

    def calibrate(self, images: torch.Tensor) -> None:
        """Initialise from a sample of the training images, before the first step."""

    def get_fixed_transform(self) -> nn.Module | None:
        """Return an untrained first layer, if `forward` also accepts its output as `images`."""
        return None

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        """Return the logit of "yes", with axes (image, sentence).

        Args:
            images: Axes (image, row, column, channel): features, or pixels from 0 to 1.
            tokens: Axes (image, sentence, word).
        """
        raise NotImplementedError

    def loss(
        self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the training loss and the logits."""
        logits = self(images, tokens).float()
        return compute_answer_loss(logits, answers), logits.detach()


def compute_answer_loss(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    return F.binary_cross_entropy_with_logits(logits, answers.float())


def build_model(options: Options, inputs: Inputs) -> Model:
    return import_architecture(options.architecture).Network(options, inputs)
