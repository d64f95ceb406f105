"""The input features of a model."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.backbones import Backbone, compute_output_shape
from bigmost.config.fields import Section

OBJECT_SLOTS, OBJECT_CHANNELS = 40, 19


class Features(Section):
    pixels: Annotated[int, Field(ge=16, le=512)]
    """Side of the images."""
    backbone: Backbone | None
    """A frozen model of timm, as `NAME` or `NAME@REVISION`; `null` gives the model the pixels."""
    stage: Annotated[int, Field(ge=0)] | None
    """The backbone's last stage that is run, as timm's `out_indices` counts: a ViT's are blocks."""
    grid: Annotated[int, Field(ge=1)] | None
    """Average-pool the backbone's output to this many cells a side; `null` keeps it whole."""
    views: Annotated[int, Field(ge=1, le=8)]
    """Augmented copies of each training scene: flips, rotations and colour permutations."""
    objects: bool = False
    """In place of pixels, give the model a description of each patch of connected pixels."""

    @property
    def shape(self) -> tuple[int, int, int]:
        """Rows, columns and channels of one image's features."""
        if self.objects:
            return OBJECT_SLOTS, 1, OBJECT_CHANNELS
        if self.backbone is None or self.stage is None:
            return self.pixels, self.pixels, 3
        side, channels = compute_output_shape(self.backbone, self.stage, self.pixels)
        return self.grid or side, self.grid or side, channels

    @property
    def bytes_per_image(self) -> int:
        return math.prod(self.shape) * (1 if self.are_pixels else 2)

    @property
    def are_pixels(self) -> bool:
        return not (self.backbone or self.objects)

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.backbone is None and (self.stage is not None or self.grid):
            raise InputError("stage and grid have no effect without a backbone; set both to null")
        if self.backbone and self.objects:
            raise InputError(
                "objects are found in the pixels; set backbone, stage and grid to null"
            )
        if self.backbone and self.stage is None:
            raise InputError(f"{self.backbone} needs a stage, such as 2")
        whole = self.model_copy(update={"grid": None}).shape[0]
        if self.grid and self.grid > whole:
            raise InputError(f"grid is {self.grid}, but this stage has only {whole} cells a side")
        return self
