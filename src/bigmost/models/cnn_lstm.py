"""A baseline that concatenates an image vector and a sentence vector."""

import torch
from torch import nn

from bigmost.config.networks import JointOptions
from bigmost.models.interface import Inputs, Model
from bigmost.models.layers import BatchNorm, build_linear
from bigmost.models.sentence_encoder import SentenceEncoder
from bigmost.models.stem import Stem

GRID = 7


class Network(Model):
    replayable = True

    def __init__(self, options: JointOptions, inputs: Inputs) -> None:
        super().__init__()
        self.stem = Stem(options, inputs)
        self.encoder = SentenceEncoder(options, inputs, nn.LSTM)
        self.hidden = nn.Sequential(
            build_linear(self.get_joint_size(options), options.hidden),
            BatchNorm(options.hidden),
            nn.ReLU(),
            nn.Dropout(options.dropout),
        )
        self.answer = nn.Linear(options.hidden, 1)

    def calibrate(self, images: torch.Tensor) -> None:
        self.stem.calibrate(images)

    def get_joint_size(self, options: JointOptions) -> int:
        return self.stem.channels * GRID**2 + options.state

    def fuse_inputs(self, maps: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        image = nn.functional.adaptive_max_pool2d(maps.permute(0, 3, 1, 2), GRID).flatten(1)
        return torch.cat([image[:, None].expand(-1, states.shape[1], -1), states], dim=-1)

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        joint = self.fuse_inputs(self.stem(images), self.encoder(tokens))
        return self.answer(self.hidden(joint)).squeeze(-1)
