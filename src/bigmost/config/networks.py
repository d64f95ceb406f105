"""The options of each architecture in `bigmost.models`, importable without torch."""

from typing import Annotated, Literal

from pydantic import Field

from bigmost.config.fields import Section

Width = Annotated[int, Field(ge=1, le=8192)]
Kernel = Annotated[int, Field(ge=1, le=9)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class StemLayer(Section):
    channels: Width
    kernel: Kernel = 3
    stride: Annotated[int, Field(ge=1, le=8)] = 1


class Options(Section):
    architecture: str
    """One of those in docs/models.md, or the name of a file in the project's directory models/."""


class TextOptions(Options):
    embedding: Width
    """Size of a word's embedding."""
    state: Width
    """Size of the recurrent network's state."""
    memory_bias: Annotated[float, Field(ge=0, le=10)] = 0
    """Added to the initial bias of the update or forget gate, so that early words persist."""
    hidden: Width
    """Hidden units of the classifier."""


class StemOptions(Options):
    components: Width | None = None
    """Keep only this many principal components of the training features."""
    silhouette_stem: list[StemLayer] = Field(default=[], max_length=16)
    """Convolutions before `stem` that see the pixels' silhouette, each kernel in four rotations."""
    stem: Annotated[list[StemLayer], Field(min_length=1, max_length=16)]
    """The first convolutions, each with `channels`, `kernel` and `stride`."""
    stem_batch_norm: bool = True
    """Batch norm after each of them."""
    coordinates: bool = True
    """Give convolutions each cell's position as two more channels."""
    stem_coordinates: bool = True
    """Off, the stem is exempt from `coordinates`, as the authors' strided stems are."""


class JointOptions(StemOptions, TextOptions):
    dropout: Dropout = 0
    """Dropout before the answer."""


class FilmOptions(JointOptions):
    standardise_sentence: bool = False
    """Standardise the GRU's last state over the batch."""
    cell_share: Annotated[float, Field(gt=0, le=1)] = 1
    """With `components`, keep only this fraction of the grid's cells, those farthest from the mean.
    A network with coordinates, or with a kernel or stride above 1, keeps all."""
    blocks: Annotated[int, Field(ge=1, le=16)]
    """Residual FiLM blocks, each as wide as the stem's last layer."""
    block_kernel: Kernel = 3
    """Size of the convolution that FiLM modulates."""
    block_batch_norm: bool = True
    """Batch norm before FiLM."""
    pooled_channels: Width
    """Channels of the convolution before pooling."""
    pooling: Literal["max", "mean"] = "max"
    """How the classifier pools over the image."""
    classifier_batch_norm: Literal["off", "on", "pooled"] = "on"
    """`on` normalises both layers of the classifier; `pooled`, only the pooled vector."""
    modulate_hidden: bool = False
    """Apply FiLM to the classifier's hidden layer too."""
    init_scale: Annotated[float, Field(gt=0, le=10)] = 1
    """Multiplies the Kaiming-uniform weights that the layers start from."""
    pytorch1_init: bool = False
    """Draw batch-norm weights and convolution biases as PyTorch 1.0 did, in place of 1 and 0."""
    answer_classes: Annotated[int, Field(ge=1, le=64)] = 1
    """1 is a logit for "yes". More is a softmax, whose last two classes are "no" and "yes"."""

    @property
    def is_cellwise(self) -> bool:
        """Whether no layer depends on the cells' arrangement."""
        extents = [self.block_kernel, *(max(layer.kernel, layer.stride) for layer in self.stem)]
        return max(extents) == 1 and not (self.coordinates or self.silhouette_stem)


class ToldOppositesOptions(FilmOptions):
    opposites: list[tuple[str, str]] = Field(default=[("big", "small"), ("biggest", "smallest")])
    """The pairs of words that the model is told are opposites."""
    exclusivity: Annotated[float, Field(ge=0)] = 1
    """The weight of the loss that makes a sentence and its swap disagree."""


class DegreeOptions(StemOptions):
    measure: Literal["area", "mask"] = "area"
    """A degree is a found object's `area`, or the sum of a learned soft `mask`."""
    comparison: Literal["noun", "scene"] = "noun"
    """The last word chooses the comparison set, or it is the same for every sentence."""
    routed: bool = True
    """Only the adjective weighs the degrees. Off, every word does."""
    uniqueness: Annotated[float, Field(ge=0)] = 1
    """The weight of the loss that favours exactly one candidate fitting the subject."""


class CounterOptions(StemOptions):
    hidden: Width
    """Hidden units of the network that reads the counts."""
    relevance: Annotated[float, Field(ge=0)] = 1
    """The weight of the loss that favours a subject fitting its own image over another."""
