"""The layers that see only the image."""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import StemOptions
from bigmost.models.interface import Inputs
from bigmost.models.layers import Conv, build_optional_batch_norm
from bigmost.models.silhouettes import Silhouettes


class PrincipalComponents(nn.Module):
    """A fixed projection on the training features' leading components, at unit mean variance."""

    projection: torch.Tensor
    offset: torch.Tensor

    def __init__(self, channels: int, components: int, cell_share: float) -> None:
        super().__init__()
        self.register_buffer("projection", torch.zeros(components, channels))
        self.register_buffer("offset", torch.zeros(components))
        self.reduces, self.cell_share = components < channels, cell_share

    def calibrate(self, maps: torch.Tensor) -> None:
        cells = maps.flatten(end_dim=-2).float()
        variances, directions = torch.linalg.eigh(torch.cov(cells.T).double())
        leading = slice(-len(self.offset), None)
        self.projection.copy_(directions.T[leading] * variances[leading].mean().rsqrt())
        self.offset.copy_(-self.projection @ cells.mean(dim=0))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if self.reduces and maps.shape[-1] == len(self.offset):  # they were precomputed
            return maps
        maps = F.linear(maps, self.projection, self.offset)
        return maps if self.cell_share == 1 else select_cells(maps, self.cell_share)


def select_cells(maps: torch.Tensor, share: float) -> torch.Tensor:
    """Return the cells with the largest norms, as one column. The others are mostly background."""
    cells = maps.flatten(1, 2)
    norms = torch.linalg.vector_norm(cells.float(), dim=-1)
    indices = norms.topk(max(1, int(share * cells.shape[1])), sorted=False).indices
    indices += cells.shape[1] * torch.arange(len(cells), device=cells.device)[:, None]
    return cells.flatten(0, 1).index_select(0, indices.flatten()).view(*indices.shape, 1, -1)


class Stem(nn.Sequential):
    def __init__(self, options: StemOptions, inputs: Inputs, cell_share: float = 1) -> None:
        super().__init__()
        self.channels = inputs.channels
        if options.components:
            self.append(PrincipalComponents(inputs.channels, options.components, cell_share))
            self.channels = options.components
        if options.silhouette_stem:
            self.append(Silhouettes(options.silhouette_stem, inputs.fast_paths))
            self.channels = options.silhouette_stem[-1].channels + Silhouettes.COLOUR_CHANNELS
        for index, layer in enumerate(options.stem):
            coordinates = options.coordinates and options.stem_coordinates and index == 0
            shape = (self.channels, layer.channels, layer.kernel, layer.stride)
            self.append(Conv(*shape, coordinates, inputs.fast_paths))
            self.append(build_optional_batch_norm(options.stem_batch_norm, layer.channels))
            self.append(nn.ReLU())
            self.channels = layer.channels

    def calibrate(self, images: torch.Tensor) -> None:
        if isinstance(self[0], PrincipalComponents):
            self[0].calibrate(images)
