"""The backbones: any model of timm. Only a name other than the ResNets' imports timm here."""

import re
from difflib import get_close_matches
from functools import cache
from typing import Annotated

from pydantic import AfterValidator
lazy import timm
lazy import torch

from bigmost.base.errors import InputError
from bigmost.locations import RESNET_REVISIONS, parse_backbone


@cache
def _list_tagged_names() -> list[str]:
    return timm.list_pretrained()


def _complete_name(backbone: str) -> str:
    """Add the tag of timm's default weights, so that a new version of timm changes no result."""
    name, separator, revision = backbone.removeprefix("timm/").partition("@")
    if separator and not re.fullmatch(r"[\w.-]+", revision):
        raise InputError(f"the revision of '{backbone}' must be a commit or a tag")
    if name in RESNET_REVISIONS:
        return f"{name}{separator}{revision}"
    tagged = _list_tagged_names()
    if name not in tagged:
        if name not in {each.partition(".")[0] for each in tagged}:
            nearest = get_close_matches(name, [*RESNET_REVISIONS, *tagged], n=1)
            hint = f"did you mean '{nearest[0]}'? " if nearest else ""
            raise InputError(f"unknown backbone '{name}': {hint}See timm.list_pretrained()")
        name = f"{name}.{timm.get_pretrained_cfg(name).tag}"
    return f"{name}{separator}{revision}"


def is_backbone_name(name: str) -> bool:
    """Whether a validated config can hold `name`."""
    try:
        return _complete_name(name) == name
    except InputError:
        return False


Backbone = Annotated[str, AfterValidator(_complete_name)]


def is_builtin_resnet(backbone: str, stage: int) -> bool:
    """Whether `vision.resnet` has these layers, so that timm need not be imported."""
    return backbone in RESNET_REVISIONS and 1 <= stage <= 4


def create_backbone(
    backbone: str, stage: int, pixels: int, state: dict[str, torch.Tensor] | None = None
) -> torch.nn.Module:
    """Return timm's layers up to `stage`, with the weights in `state`."""
    name, _ = parse_backbone(backbone)
    size = {"img_size": pixels} if timm.get_pretrained_cfg(name).fixed_input_size else {}
    return timm.create_model(
        name,
        pretrained=state is not None,
        pretrained_cfg_overlay={"state_dict": state},
        features_only=True,
        out_indices=(stage,),
        **size,
    ).eval()


def compute_maps(model: torch.nn.Module, images: torch.Tensor) -> torch.Tensor:
    """Take and return axes (image, row, column, channel)."""
    (maps,) = model(images.permute(0, 3, 1, 2))
    return maps if model.output_fmt == "NHWC" else maps.permute(0, 2, 3, 1)


@cache
def compute_output_shape(backbone: str, stage: int, pixels: int) -> tuple[int, int]:
    """Return the side and the channels of the backbone's maps."""
    if is_builtin_resnet(backbone, stage):
        return -(-pixels // 2 ** (stage + 1)), (32 if backbone == "resnet18" else 128) * 2**stage
    try:
        with torch.device("meta"):
            model = create_backbone(backbone, stage, pixels)
            _, side, _, channels = compute_maps(model, torch.zeros(1, pixels, pixels, 3)).shape
    except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{backbone} has no features at stage {stage} for {pixels} pixels ({error}); choose "
            "another stage, or a multiple of its patch size"
        ) from None
    return side, channels
