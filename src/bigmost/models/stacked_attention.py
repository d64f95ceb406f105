"""CNN+LSTM with two layers of attention over the image (Yang et al. 2016)."""

import torch
from torch import nn

from bigmost.config.networks import JointOptions
from bigmost.models import cnn_lstm
from bigmost.models.interface import Inputs

ATTENTION_LAYER_COUNT = 2


class AttentionLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, cells: torch.Tensor, query: torch.Tensor) -> torch.Tensor:
        match = (self.key(cells)[:, None] + self.query(query)[:, :, None]).tanh()
        attention = self.score(match).squeeze(-1).softmax(dim=-1)  # (image, sentence, cell)
        return query + attention @ cells


class Network(cnn_lstm.Network):
    def __init__(self, options: JointOptions, inputs: Inputs) -> None:
        super().__init__(options, inputs)
        self.to_state = nn.Linear(self.stem.channels, options.state)
        self.glances = nn.ModuleList(
            AttentionLayer(options.state) for _ in range(ATTENTION_LAYER_COUNT)
        )

    def get_joint_size(self, options: JointOptions) -> int:
        return options.state

    def fuse_inputs(self, maps: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        cells = self.to_state(maps.flatten(1, 2))
        for layer in self.glances:
            states = layer(cells, states)
        return states
