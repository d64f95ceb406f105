"""Learned features of segmented objects: separate networks for colour and outline, none for area.

With one network over all three, "red" can come to mean one thing for circles and another for
squares, which fits setting A and fails on its unseen pairs.
"""

import torch
from torch import nn

from bigmost.config.features import OBJECT_CHANNELS
from bigmost.config.networks import StemOptions
from bigmost.models.layers import build_linear

ATTRIBUTES = (slice(1, 4), slice(4, OBJECT_CHANNELS))


def get_areas(objects: torch.Tensor) -> torch.Tensor:
    """Return axes (image, slot). An empty slot has area 0."""
    return objects[:, :, 0, 0].float()


class Appearance(nn.Module):
    mean: torch.Tensor
    sd: torch.Tensor

    def __init__(self, options: StemOptions) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(OBJECT_CHANNELS))
        self.register_buffer("sd", torch.ones(OBJECT_CHANNELS))
        self.networks = nn.ModuleList()
        for attribute in ATTRIBUTES:
            network, width = nn.Sequential(), attribute.stop - attribute.start
            for layer in options.stem:
                network.extend([build_linear(width, layer.channels), nn.ReLU()])
                width = layer.channels
            self.networks.append(network)
        self.channels = len(ATTRIBUTES) * width

    def calibrate(self, objects: torch.Tensor) -> None:
        occupied = objects[get_areas(objects) > 0].flatten(end_dim=-2).float()
        self.mean.copy_(occupied.mean(dim=0))
        self.sd.copy_(occupied.std(dim=0) + 0.05)

    def forward(self, objects: torch.Tensor) -> torch.Tensor:
        standard = (objects - self.mean) / self.sd
        parts = zip(self.networks, ATTRIBUTES, strict=True)
        return torch.cat([network(standard[..., channels]) for network, channels in parts], dim=-1)
