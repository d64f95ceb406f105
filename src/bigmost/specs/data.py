"""Specs of the cached data: pools of scenes, their examples, images and features."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bigmost.base.errors import InputError
from bigmost.config.common import CommonConfig
from bigmost.config.features import Features
from bigmost.specs import paths
from bigmost.specs.sources import Source, UserFiles, get_function_code, require_path
from bigmost.specs.spec import Spec

MAX_SHARD_IMAGES = 32_768
MAX_SHARD_BYTES = 4 * 2**30
MAX_POOL_BYTES = 500 * 10**9


@dataclass(frozen=True)
class FunctionSpec(Spec):
    """The result of a study's function."""

    label: str
    function: str
    """Its name, as `module:function`."""
    values: Mapping[str, Any]
    """Its arguments: JSON values and `UserFiles`."""

    @property
    def identity(self) -> Any:
        return {name: getattr(value, "digest", value) for name, value in self.values.items()}

    @property
    def sources(self) -> list[Source]:
        user_files = [value for value in self.values.values() if isinstance(value, UserFiles)]
        return [*super().sources, get_function_code(self.function), *user_files]


@dataclass(frozen=True)
class PoolSpec(FunctionSpec):
    """A set of scenes. Its function returns the scenes and their examples; either may be None."""

    study: str
    scene_count: int
    image_files: UserFiles | None = None
    """The scenes' images, if they are read and not rendered."""
    script = "write_pool"

    @property
    def identity(self) -> Any:
        return super().identity | ({"images": self.image_files.digest} if self.image_files else {})

    @property
    def wildcards(self) -> dict[str, str]:
        return {"pool": f"{self.study}-{self.label}-{self.key}"}

    @property
    def scenes(self) -> str:
        return paths.SCENES.format(**self.wildcards)

    @property
    def examples(self) -> str:
        return paths.EXAMPLES.format(**self.wildcards)

    @property
    def outputs(self) -> list[str]:
        return [self.scenes, self.examples]


@dataclass(frozen=True)
class VariantSpec(FunctionSpec):
    """Other examples about a pool, derived from its scenes or examples."""

    pool: PoolSpec
    script = "write_variant"

    @property
    def wildcards(self) -> dict[str, str]:
        return self.pool.wildcards | {"variant": f"{self.label}-{self.key}"}

    @property
    def outputs(self) -> list[str]:
        return [paths.VARIANT.format(**self.wildcards)]

    @property
    def dependencies(self) -> list[Spec]:
        return [self.pool]


class ArraySpec(Spec):
    pattern: str

    @property
    def path(self) -> str:
        return f"{self.pattern.format(**self.wildcards)}.npy"

    @property
    def outputs(self) -> list[str]:
        return [self.path, self.path.removesuffix(".npy") + ".json"]


@dataclass(frozen=True)
class ImagesSpec(ArraySpec):
    pool: PoolSpec
    pixels: int
    pattern = paths.IMAGES

    def __post_init__(self) -> None:
        _check_size(f"the images of {self.pool.label}", self.disk_bytes)

    @property
    def script(self) -> str:  # type: ignore[override]
        return "read_images" if self.pool.image_files else "draw_images"

    @property
    def identity(self) -> Any:
        return self.pixels

    @property
    def wildcards(self) -> dict[str, str]:
        name = f"{self.pixels}-{self.key}" if self.revisions else str(self.pixels)
        return self.pool.wildcards | {"images": name}

    @property
    def dependencies(self) -> list[Spec]:
        return [self.pool]

    @property
    def sources(self) -> list[Source]:
        return [*super().sources, *filter(None, [self.pool.image_files])]

    @property
    def disk_bytes(self) -> int:
        return self.pool.scene_count * self.pixels**2 * 3


@dataclass(frozen=True)
class BackboneSpec(Spec):
    """Weights from the model hub."""

    name: str

    @property
    def wildcards(self) -> dict[str, str]:
        return {"backbone": self.name}

    @property
    def outputs(self) -> list[str]:
        return [paths.BACKBONE.format(**self.wildcards)]


@dataclass(frozen=True)
class ShardSpec(ArraySpec):
    """One of the `count` shards of a pool's features."""

    images: ImagesSpec
    features: Features
    colours: list[str]
    precision: str
    backbone: BackboneSpec | UserFiles | None
    count: int
    index: int
    script = "features"
    pattern = paths.SHARD

    @property
    def has_backbone(self) -> bool:
        return self.backbone is not None

    @property
    def backbone_files(self) -> list[str]:
        if isinstance(self.backbone, UserFiles):
            return [str(self.backbone.path)]
        return self.backbone.outputs if self.backbone else []

    @property
    def identity(self) -> Any:
        values = {
            "features": self.features.model_dump(),
            "colours": self.colours,
            "precision": self.precision,
            "shards": self.count,
        }
        inputs = {"images": self.images.path}
        if self.backbone:
            inputs["backbone"] = getattr(self.backbone, "digest", self.backbone_files[0])
        return [values, inputs]

    @property
    def wildcards(self) -> dict[str, str]:
        kind = self.features.backbone or ("objects" if self.features.objects else "pixels")
        names = {"encoder": f"{kind}-{self.key}", "shard": str(self.index)}
        return self.images.pool.wildcards | names

    @property
    def dependencies(self) -> list[Spec]:
        return [each for each in (self.images, self.backbone) if isinstance(each, Spec)]

    @property
    def sources(self) -> list[Source]:
        local_weights = [self.backbone] if isinstance(self.backbone, UserFiles) else []
        return [*super().sources, *local_weights]

    @property
    def work(self) -> int:
        return self.images.pool.scene_count * self.features.views // self.count

    @property
    def disk_bytes(self) -> int:
        return self.work * self.features.bytes_per_image


def specify_features(
    pool: PoolSpec, features: Features, colours: list[str], config: CommonConfig
) -> list[ArraySpec]:
    """Return the shards of a model's input for `pool`. Views permute `colours`."""
    images = ImagesSpec(pool, features.pixels)
    if features.are_pixels and features.views == 1:
        return [images]
    rows = pool.scene_count * features.views
    _check_size(f"the features of {pool.label}", size := rows * features.bytes_per_image)
    count = max(math.ceil(rows / MAX_SHARD_IMAGES), math.ceil(size / MAX_SHARD_BYTES))
    backbone: BackboneSpec | UserFiles | None = None
    if name := features.backbone:
        path = config.backbone_weights.get(name)
        key = f"backbone_weights.{name}"
        backbone = UserFiles(require_path(path, key)) if path else BackboneSpec(name)
    return [
        ShardSpec(images, features, colours, config.precision, backbone, count, index)
        for index in range(count)
    ]


def _check_size(description: str, size: int) -> None:
    if size > MAX_POOL_BYTES:
        raise InputError(
            f"{description} would take {size / 1e9:,.0f} GB, and the limit is "
            f"{MAX_POOL_BYTES / 1e9:.0f} GB; use fewer items, views or pixels"
        )
