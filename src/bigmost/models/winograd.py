"""A 3 × 3 convolution with a quarter of the multiplications: F(4, 3) of Lavin and Gray (2016).

Each 4 × 4 tile of the output is interpolated from products at six points along each axis. cuDNN
has this algorithm, but oneDNN does not have it for x86. It is too imprecise for bfloat16.
"""

import numpy as np
import torch
import torch.nn.functional as F

POINTS = (0, 1, -1, 2, -0.5)
"""The sixth is infinity. With these, the relative rounding error is about 2e-6."""
VALUES_PER_CHUNK = 2**20
"""A chunk's intermediate tensors should stay within the cache."""
MIN_CHANNELS = 64
"""With fewer, the transforms take a larger share of the time."""


def _build_vandermonde(columns: int) -> np.ndarray:
    return np.vstack([np.vander(POINTS, columns, increasing=True), np.eye(columns)[-1]])


KERNEL_TRANSFORM, INPUT_TRANSFORM, OUTPUT_TRANSFORM = (
    torch.from_numpy(np.kron(matrix, matrix)).float()
    for matrix in (
        _build_vandermonde(3),
        np.linalg.inv(_build_vandermonde(6)).T,
        _build_vandermonde(4).T,
    )
)


def is_winograd_faster(maps: torch.Tensor, kernels: torch.Tensor, stride: int) -> bool:
    outputs, side, _, inputs = kernels.shape
    is_float32 = maps.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    is_wide = min(inputs, outputs) >= MIN_CHANNELS
    return maps.is_cpu and is_float32 and is_wide and (side, stride) == (3, 1)


def apply_winograd(maps: torch.Tensor, kernels: torch.Tensor) -> torch.Tensor:
    """Convolve maps (image, row, column, input) with kernels (output, row, column, input)."""
    _, rows, columns, inputs = maps.shape
    weights = (KERNEL_TRANSFORM @ kernels.movedim(0, -1).reshape(9, -1)).view(36, inputs, -1)
    chunk_size = max(1, VALUES_PER_CHUNK // (rows * columns * len(kernels)))
    tiles = torch.cat([_convolve_tiles(chunk, weights) for chunk in maps.split(chunk_size)])
    return tiles.flatten(3, 4).flatten(1, 2)[:, :rows, :columns]


def _convolve_tiles(maps: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Return axes (image, tile row, row, tile column, column, output)."""
    _, rows, columns, inputs = maps.shape
    padded = F.pad(maps, (0, 0, 1, 1 + -columns % 4, 1, 1 + -rows % 4))
    cells = torch.arange(padded[..., 0].numel()).view(padded.shape[:-1])
    cells = cells.unfold(1, 6, 4).unfold(2, 6, 4)
    tiles = padded.view(-1, inputs).index_select(0, cells.flatten()).view(-1, 36, inputs)
    # MKL runs a small product for each tile faster than one product for all.
    products = INPUT_TRANSFORM.expand(len(tiles), -1, -1).bmm(tiles).transpose(0, 1).bmm(weights)
    outputs = OUTPUT_TRANSFORM.expand(len(tiles), -1, -1).bmm(products.transpose(0, 1))
    return outputs.view(*cells.shape[:3], 4, 4, -1).transpose(2, 3)
