"""A frozen pretrained model of timm, cut after a stage."""

from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from bigmost.base.files import StrPath, wrap_read_errors
from bigmost.config.backbones import compute_maps, create_backbone, is_builtin_resnet
from bigmost.config.features import Features
from bigmost.locations import parse_backbone
from bigmost.runtime.hardware import Hardware
from bigmost.vision.resnet import ResNet


def load_backbone(features: Features, weights: StrPath) -> nn.Module:
    """Return the layers up to the stage, from a safetensors or PyTorch file."""
    assert features.backbone and features.stage is not None
    hint = (
        f"backbone_weights must name the weights of {features.backbone}, in a .safetensors file or "
        "a .pth file saved by torch 1.6 or later. Older .pth files cannot be loaded safely: use "
        f"model.safetensors from huggingface.co/timm/{parse_backbone(features.backbone)[0]}"
    )
    with wrap_read_errors(weights, hint):
        state = torch.load(weights, map_location="cpu", weights_only=True)
        model = (
            ResNet(features.backbone, features.stage, state)
            if is_builtin_resnet(features.backbone, features.stage)
            else create_backbone(features.backbone, features.stage, features.pixels, state)
        )
    return model.eval().requires_grad_(False)


class Backbone(nn.Module):
    """Maps bytes with axes (image, row, column, RGB) to features with the same axes."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, features: Features, weights: StrPath, hardware: Hardware) -> None:
        super().__init__()
        self.layers = load_backbone(features, weights)
        if str(features.backbone).startswith("resnet"):
            _fold_batch_norm(self.layers)
        self.layers.to(hardware.device, hardware.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        preprocessing: Any = self.layers.pretrained_cfg
        # A whole row of pixels at a time: broadcasting over three channels is slow.
        for name in ("mean", "std"):
            pixel = 255 * torch.tensor(preprocessing[name], device=hardware.device)
            self.register_buffer(name, pixel.repeat(features.pixels, 1))
        self.hardware, self.grid = hardware, features.grid

    @torch.inference_mode()
    def forward(self, images: torch.Tensor) -> torch.Tensor:
        pixels = images.to(self.hardware.device).float().sub_(self.mean).div_(self.std)
        maps = compute_maps(self.layers, pixels.to(self.hardware.dtype))
        if self.grid:
            maps = F.adaptive_avg_pool2d(maps.permute(0, 3, 1, 2), self.grid).permute(0, 2, 3, 1)
        return maps.half()


def _fold_batch_norm(module: nn.Module) -> None:
    """Merge each batch norm into the convolution before it. A ResNet lists its layers in order."""
    for (name, layer), (next_name, following) in pairwise(list(module.named_children())):
        # timm's subclasses also standardise weights, or apply an activation.
        if type(layer) is nn.Conv2d and type(following) is nn.BatchNorm2d:
            setattr(module, name, fuse_conv_bn_eval(layer, following))
            setattr(module, next_name, nn.Identity())
    for child in module.children():
        _fold_batch_norm(child)
