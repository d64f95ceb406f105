"""A control that answers from the sentence alone."""

import torch
from torch import nn

from bigmost.config.networks import TextOptions
from bigmost.models.interface import Inputs, Model
from bigmost.models.sentence_encoder import SentenceEncoder


class Network(Model):
    replayable = True

    def __init__(self, options: TextOptions, inputs: Inputs) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(options, inputs)
        self.hidden = nn.Linear(options.state, options.hidden)
        self.answer = nn.Linear(options.hidden, 1)

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        return self.answer(self.hidden(self.encoder(tokens)).relu()).squeeze(-1)
