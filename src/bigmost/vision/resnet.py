"""The first stages of torchvision's ResNets. Importing timm would take 2 s in each job."""

from typing import ClassVar

import torch
from torch import nn

BLOCK_COUNTS = {"resnet18": (2, 2, 2, 2), "resnet50": (3, 4, 6, 3), "resnet101": (3, 4, 23, 3)}


class Block(nn.Module):
    def __init__(self, inputs: int, layers: list[tuple[int, int, int]]) -> None:
        """Take each convolution's channels, kernel and stride."""
        super().__init__()
        self.layer_count, outputs = len(layers), inputs
        for index, (channels, kernel, stride) in enumerate(layers, 1):
            self.add_module(f"conv{index}", _build_convolution(outputs, channels, kernel, stride))
            self.add_module(f"bn{index}", nn.BatchNorm2d(outputs := channels))
        stride = max(stride for *_, stride in layers)
        self.downsample = nn.Sequential()
        if inputs != outputs:
            self.downsample.append(_build_convolution(inputs, outputs, 1, stride))
            self.downsample.append(nn.BatchNorm2d(outputs))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        residual = self.downsample(maps)
        for index in range(1, self.layer_count + 1):
            maps = self.get_submodule(f"bn{index}")(self.get_submodule(f"conv{index}")(maps))
            maps = (maps.add_(residual) if index == self.layer_count else maps).relu_()
        return maps


class ResNet(nn.Sequential):
    """It has the attributes and the output of timm's `features_only` models."""

    output_fmt = "NCHW"
    pretrained_cfg: ClassVar = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}

    def __init__(self, name: str, stage_count: int, state: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.conv1, self.bn1 = _build_convolution(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.act1, self.maxpool = nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
        inputs = 64
        for stage, block_count in enumerate(BLOCK_COUNTS[name][:stage_count]):
            self.add_module(f"layer{stage + 1}", blocks := nn.Sequential())
            for index in range(block_count):
                width, stride = 64 * 2**stage, 2 if stage and not index else 1
                basic = [(width, 3, stride), (width, 3, 1)]
                bottleneck = [(width, 1, 1), (width, 3, stride), (4 * width, 1, 1)]
                blocks.append(Block(inputs, layers := basic if name == "resnet18" else bottleneck))
                inputs = layers[-1][0]
        names = dict(self.named_children())
        self.load_state_dict({key: state[key] for key in state if key.split(".")[0] in names})

    def forward(self, images: torch.Tensor) -> list[torch.Tensor]:
        return [super().forward(images)]


def _build_convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
