"""A stem that is invariant to colour and 90° rotations, and so learns shapes from less data.

A plain stem has to learn each shape anew in every colour, shade and rotation, from one bit per
caption, and does not converge in minutes.
"""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import StemLayer
from bigmost.models.layers import BatchNorm, Conv

ROTATION_COUNT = 4
MIN_BRIGHTNESS = 0.25
"""No fill colour is darker than this, so darker pixels are antialiased edges."""


class RotatedConv(Conv):
    """Applies each kernel in four 90° rotations (Cohen and Welling 2016)."""

    def __init__(
        self, inputs: int, input_rotations: int, layer: StemLayer, fast_paths: bool
    ) -> None:
        super().__init__(
            inputs * input_rotations, layer.channels, layer.kernel, layer.stride, False, fast_paths
        )
        self.input_rotations = input_rotations
        del self.bias  # batch norm follows

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        kernels = self.weight.view(
            len(self.weight), self.kernel, self.kernel, self.input_rotations, -1
        )
        rotated = [
            kernels.rot90(rotation, (1, 2)).roll(rotation, 3) for rotation in range(ROTATION_COUNT)
        ]
        return self._apply_kernels(maps, torch.cat(rotated).flatten(1), None)


class Silhouettes(nn.Module):
    """Maps pixels to learned features of their silhouette, beside features of their colour."""

    COLOUR_CHANNELS = 16

    def __init__(self, layers: list[StemLayer], fast_paths: bool) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        channels, rotations = 1, 1
        for layer in layers:
            self.layers.append(RotatedConv(channels, rotations, layer, fast_paths))
            self.layers.extend([BatchNorm(layer.channels * ROTATION_COUNT), nn.ReLU()])
            channels, rotations = layer.channels, ROTATION_COUNT
        self.colours = nn.Sequential(
            Conv(4, self.COLOUR_CHANNELS, fast_paths=fast_paths),
            BatchNorm(self.COLOUR_CHANNELS),
            nn.ReLU(),
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        planes = pixels.permute(0, 3, 1, 2).contiguous()
        brightness = planes.amax(dim=1, keepdim=True)
        silhouette = brightness / _apply_max_filter(brightness).clamp_min(MIN_BRIGHTNESS)
        shapes = _sum_rotations(self.layers(silhouette.permute(0, 2, 3, 1)))
        # Without the brightness that they share, the channels are mostly hue.
        hues = torch.cat([planes - planes.mean(dim=1, keepdim=True), brightness], dim=1)
        _, rows, columns, _ = shapes.shape
        cells = F.adaptive_avg_pool2d(hues, (rows, columns)).permute(0, 2, 3, 1)
        return torch.cat([shapes, self.colours(cells)], dim=-1)


def _sum_rotations(maps: torch.Tensor) -> torch.Tensor:
    """As a matrix product, which is four times faster than a sum over so short an axis."""
    identity = torch.eye(maps.shape[-1] // ROTATION_COUNT, device=maps.device, dtype=maps.dtype)
    return F.linear(maps, identity.repeat(1, ROTATION_COUNT))


def _apply_max_filter(values: torch.Tensor) -> torch.Tensor:
    """A 3 × 3 max pool; with one channel, torch's own is several times slower."""
    padded = F.pad(values, (1, 1, 1, 1))
    for axis in (-1, -2):
        left, middle, right = (padded.narrow(axis, start, values.shape[axis]) for start in range(3))
        padded = left.maximum(middle).maximum(right)
    return padded
