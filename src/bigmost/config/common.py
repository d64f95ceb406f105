"""The config keys that belong to no study."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.backbones import Backbone
from bigmost.config.fields import Name, NonEmpty, Section, Seed, restrict_to
from bigmost.runtime.gpus import Device, Precision

# Each preset is these files of config/presets/, merged in order.
PRESETS = {
    "compact": ("common", "compact"),
    "paper": ("common", "paper"),
    "smoke": ("common", "compact", "smoke"),
}


class JobResources(Section):
    threads: Annotated[int, Field(ge=1, le=256)]
    """CPU threads."""
    mem_mb: Annotated[int, Field(ge=100)]
    """Memory in MB. Each retry asks for this much more."""
    minutes: Annotated[int, Field(ge=1)]
    """The time limit on a cluster. Each retry asks for this much more."""


class Resources(Section):
    data: JobResources
    features: JobResources
    train: JobResources
    evaluate: JobResources
    pretrained: JobResources


class Slurm(Section):
    account: str | None
    """The account to charge; `null` is your default."""
    partition: str | None
    """The partition for jobs without a GPU; `null` is the cluster's default."""
    gpu_partition: str | None
    """The partition for jobs with a GPU; `null` is the same as `partition`."""


class Figures(Section):
    width: Annotated[float, Field(ge=3, le=20)] | None
    """In inches, with the text at its usual size. `null` is 7, or 4 for a narrow figure."""
    dpi: Annotated[int, Field(ge=50, le=600)]
    """The resolution of PNG files, and of the images within PDF files."""
    footer: bool
    """Print the note on the preset in a corner."""


class CommonConfig(Section):
    preset: Annotated[str, restrict_to("preset", PRESETS)]
    """`compact`, `paper` or `smoke`: the values that all other keys start from."""
    experiment: Name
    """The directory under results/. It defaults to the preset's name."""
    studies: NonEmpty[str]
    """What the default target, `report` and `stimuli` cover: `size`, `most` and `own`."""
    seeds: NonEmpty[Seed]
    """One training run of the size study, or of your own, for each."""
    data_seed: Seed
    """Chooses the scenes and sentences of both studies."""
    device: Device
    """`auto`, `cpu` or `cuda`. Changing it reruns nothing."""
    precision: Precision
    """`auto` is `bfloat16` on GPUs and AMD CPUs that support it, and with AMX; else `float32`."""
    backbone_weights: dict[Backbone, str]
    """By backbone, a local .safetensors or .pth (torch ≥ 1.6) file to replace the download."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]]
    """By dotted key, values to try. Every combination is run, and joins `sweep.csv`."""
    figures: Figures
    slurm: Slurm
    resources: Resources

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.experiment.lower() == "cache":
            raise InputError("experiment cannot be 'cache', the directory that experiments share")
        if self.experiment in PRESETS and self.experiment != self.preset:
            raise InputError(
                f"experiment '{self.experiment}' would overwrite that preset's results with those "
                f"of '{self.preset}'; choose another name"
            )
        return self
