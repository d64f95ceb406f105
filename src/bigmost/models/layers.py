"""Layers for maps with axes (…, row, column, channel)."""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.models.winograd import apply_winograd, is_winograd_faster


class Conv(nn.Module):
    """A convolution that can see each cell's position as two more input channels.

    Their part of the output is the same for every image, so the fast path computes it once and
    adds it, instead of copying every map to append them.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        coordinates: bool = False,
        fast_paths: bool = True,
    ) -> None:
        super().__init__()
        self.kernel, self.stride, self.fast_paths = kernel, stride, fast_paths
        weight = nn.init.kaiming_uniform_(
            torch.empty(outputs, inputs + 2 * coordinates, kernel, kernel)
        )
        # Kernels are kept as matrices, (output, row × column × input): the optimisers need that,
        # and it is the memory order of channels-last convolutions.
        self.weight = nn.Parameter(weight[:, :inputs].permute(0, 2, 3, 1).flatten(1).contiguous())
        position = weight[:, inputs:].permute(0, 2, 3, 1).flatten()
        self.position_weight = nn.Parameter(position.clone()) if coordinates else None
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.fan_in = weight[0].numel()

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if self.position_weight is None:
            return self._apply_kernels(maps, self.weight, self.bias)
        position = _build_coordinates(maps.shape[-3], maps.shape[-2], maps.device)
        if self.fast_paths:
            offset = self._apply_kernels(position, self.position_weight, self.bias)
            return self._apply_kernels(maps, self.weight, None).add_(offset)
        cells = (len(self.bias), self.kernel**2, -1)
        weight = torch.cat([self.weight.view(cells), self.position_weight.view(cells)], dim=2)
        maps = torch.cat([maps, position.expand(*maps.shape[:-1], 2)], dim=-1)
        return self._apply_kernels(maps, weight, self.bias)

    def _apply_kernels(
        self, maps: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        outputs = len(weight if bias is None else bias)
        if self.fast_paths and self.kernel == self.stride == 1:
            if bias is None or not maps.is_cpu:
                return F.linear(maps, weight.view(outputs, -1), bias)
            # On a CPU, F.linear would first fill its output with the bias, which is slower.
            result = F.linear(maps, weight.view(outputs, -1))
            return result.add_(bias.to(result.dtype))  # mixed types would copy `result` twice
        kernels = weight.view(outputs, self.kernel, self.kernel, -1)
        images = maps.reshape(-1, *maps.shape[-3:])
        if self.fast_paths and is_winograd_faster(images, kernels, self.stride):
            result = apply_winograd(images, kernels)
            result = result if bias is None else result + bias
        else:
            images, kernels = images.permute(0, 3, 1, 2), kernels.permute(0, 3, 1, 2)
            result = F.conv2d(images, kernels, bias, self.stride, (self.kernel - 1) // 2)
            result = result.permute(0, 2, 3, 1)
        return result.reshape(*maps.shape[:-3], *result.shape[1:])


def _build_coordinates(rows: int, columns: int, device: torch.device) -> torch.Tensor:
    axes = [torch.linspace(-1, 1, cells, device=device) for cells in (rows, columns)]
    return torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=-1)


class BatchNorm(nn.BatchNorm1d):
    """Batch norm of the last axis over all the others."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return super().forward(values.reshape(-1, values.shape[-1])).view(values.shape)


def build_optional_batch_norm(enabled: bool, channels: int, affine: bool = True) -> nn.Module:
    return BatchNorm(channels, affine=affine) if enabled else nn.Identity()


def build_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.kaiming_uniform_(layer.weight)
    return layer


def apply_pytorch1_init(layer: nn.Module) -> None:
    """Initialise a convolution's bias or a batch norm's weight with PyTorch 1.0's default."""
    if isinstance(layer, Conv) and hasattr(layer, "bias"):
        nn.init.uniform_(layer.bias, -(layer.fan_in**-0.5), layer.fan_in**-0.5)
    elif isinstance(layer, BatchNorm) and layer.affine:
        nn.init.uniform_(layer.weight)


def apply_global_max_pool(maps: torch.Tensor) -> torch.Tensor:
    """Return each channel's maximum.

    On a CPU, max_pool2d has the fastest forward pass, and index_select the fastest backward pass.
    """
    if not maps.is_cpu:
        return maps.flatten(-3, -2).max(dim=-2).values
    images = maps.detach().reshape(-1, *maps.shape[-3:])
    count, rows, columns, channels = images.shape
    _, cells = F.max_pool2d(images.permute(0, 3, 1, 2), (rows, columns), return_indices=True)
    cells = cells.flatten(1) + torch.arange(count)[:, None] * rows * columns
    indices = (cells * channels + torch.arange(channels)).flatten()
    return maps.flatten().index_select(0, indices).view(*maps.shape[:-3], channels)
