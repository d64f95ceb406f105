"""A recipe specifies one model: its input features, its network and its training."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.architectures import AnyOptions
from bigmost.config.features import Features
from bigmost.config.fields import Fraction, Section
from bigmost.config.networks import CounterOptions, DegreeOptions, StemOptions, TextOptions


class Training(Section):
    optimiser: Literal["adam", "adamw", "muon", "soap"]
    """`muon` and `soap` update the weight matrices, at AdamW's scale; AdamW updates the rest."""
    max_rotated_dimension: Annotated[int, Field(ge=1, le=4096)] = 128
    """`soap` preconditions a matrix along its axes up to this length, in time cubic in it."""
    learning_rate: Annotated[float, Field(gt=0, le=1)]
    """The peak learning rate."""
    weight_decay: Annotated[float, Field(ge=0, le=1)]
    """An L2 penalty under `adam`, decoupled decay otherwise."""
    epochs: Annotated[int, Field(ge=1, le=10_000)]
    """The model is validated after each epoch, and the best one is kept."""
    steps_per_epoch: Annotated[int, Field(ge=1, le=1_000_000)] | None
    """`null` is one pass over the training items in all their views."""
    batch_size: Annotated[int, Field(ge=2, le=4096)]
    """Images in a step."""
    sentences_per_image: Annotated[int, Field(ge=1, le=64)]
    """Sentences for each image of a step. They share the stem's computation."""
    warmup_steps: Annotated[int, Field(ge=0)]
    """Steps over which the learning rate rises from zero."""
    decay_share: Annotated[float, Field(ge=0, le=1)]
    """The last fraction of training, over which the learning rate falls to zero."""
    frozen_norm_share: Annotated[float, Field(ge=0, lt=1)] = 0
    """The last fraction of training, in which batch norm uses its running statistics."""
    recompute_norm_statistics: bool = False
    """Measure batch norm's statistics anew before each validation; off, they lag the weights."""
    flips: bool
    """Flip and transpose each batch of pixels at random."""
    overfit_limit: Fraction | None = None
    """Stop once training accuracy is this far above validation accuracy; `null` never stops."""


class Recipe(Section):
    features: Features
    network: AnyOptions
    training: Training

    @property
    def may_have_batch_norm(self) -> bool:
        if isinstance(self.network, DegreeOptions | CounterOptions):
            return not self.features.objects
        return type(self.network) is not TextOptions

    @model_validator(mode="after")
    def _check_compatibility(self) -> Self:
        if self.training.flips and not self.features.are_pixels:
            raise InputError("training.flips needs pixels; with a backbone, use features.views")
        uses_areas = isinstance(self.network, DegreeOptions) and self.network.measure == "area"
        if uses_areas and not self.features.objects:
            raise InputError("network.measure is 'area', which needs features.objects")
        if isinstance(self.network, StemOptions):
            _, side, channels = self.features.shape
            if (self.network.components or 0) > channels:
                raise InputError(
                    f"network.components is {self.network.components}, but the features have only "
                    f"{channels} channels"
                )
            if self.network.silhouette_stem and (
                self.network.components or not self.features.are_pixels
            ):
                raise InputError(
                    "network.silhouette_stem needs pixels, with no backbone or components"
                )
            for layer in (*self.network.silhouette_stem, *self.network.stem):
                side = (side + (layer.kernel - 1) // 2 * 2 - layer.kernel) // layer.stride + 1
                if side < 1:
                    raise InputError(
                        f"network.stem reduces a {self.features.shape[1]}-pixel input to size 0 "
                        f"at {layer}; use smaller strides"
                    )
        return self


def parse_stored_recipe(values: dict[str, Any]) -> Recipe:
    """Version 0.4.0 stored `training.state_rate`, which has no effect on a trained model."""
    training = {key: value for key, value in values["training"].items() if key != "state_rate"}
    return Recipe.model_validate(values | {"training": training})
