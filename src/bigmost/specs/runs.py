"""Specs of training runs, their answers, and their published copies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bigmost.config.architectures import get_source_path
from bigmost.config.common import CommonConfig
from bigmost.config.recipe import Recipe
from bigmost.specs import paths
from bigmost.specs.data import ArraySpec, PoolSpec, VariantSpec, specify_features
from bigmost.specs.sources import Source, get_source_code
from bigmost.specs.spec import Spec
from bigmost.specs.store import is_complete, read_key_file

BYTES_PER_SQUARED_STATE = 3 * 4
"""A large model's weights are mostly the three gates of its GRU."""


@dataclass(frozen=True)
class SplitSpec:
    """A pool's own examples, or a variant of them."""

    pool: PoolSpec
    variant: VariantSpec | None = None
    seeds: dict[str, int] = field(default_factory=dict)
    """The seeds that generated them, for run.json."""
    skip_unknown_words: bool = False
    is_browsed: bool = True
    """As a test set, it appears in the report's item browser."""
    shards: Sequence[ArraySpec] = ()
    """One model's input features. `specify_runs` sets them."""

    @property
    def examples(self) -> str:
        return self.variant.outputs[0] if self.variant else self.pool.examples

    @property
    def features(self) -> list[str]:
        return [shard.path for shard in self.shards]

    @property
    def specs(self) -> list[Spec]:
        return [self.variant or self.pool, *self.shards]


@dataclass(frozen=True)
class SettingSpec:
    """The data on which a model is trained and tested."""

    study: str
    name: str
    train: SplitSpec
    validation: SplitSpec
    tests: Mapping[str, SplitSpec]
    colours: list[str] = field(default_factory=list)
    """The colours that views permute."""


@dataclass(frozen=True)
class RunSpec(Spec):
    study: str
    model: str
    setting: str
    seed: int
    recipe: Recipe
    precision: str
    colours: list[str]
    train: SplitSpec
    validation: SplitSpec
    script = "train"
    is_durable = True

    @property
    def record(self) -> dict[str, Any]:
        """The start of run.json."""
        return {
            **self.names,
            "seed": self.seed,
            "key": self.key,
            **self.train.seeds,
            **self.validation.seeds,
            "precision": self.precision,
            "recipe": self.recipe.model_dump(mode="json"),
            "colours": self.colours,
            "inputs": self.inputs,
        }

    @property
    def inputs(self) -> list[str]:
        splits = self.train, self.validation
        return [path for split in splits for path in (*split.features, split.examples)]

    @property
    def identity(self) -> Any:
        return identify_run(self.recipe, self.seed, self.precision, self.colours, self.inputs)

    @property
    def names(self) -> dict[str, str]:
        return {name: str(getattr(self, name)) for name in ("study", "model", "setting", "seed")}

    @property
    def wildcards(self) -> dict[str, str]:
        return self.names | {"key": self.key}

    @property
    def directory(self) -> str:
        return paths.STORED_RUN.format(**self.wildcards)

    @property
    def weights(self) -> str:
        return f"{self.directory}/{paths.WEIGHTS}"

    @property
    def outputs(self) -> list[str]:
        return [
            f"{self.directory}/{name}" for name in (paths.WEIGHTS, paths.RECORD, paths.CHECKSUMS)
        ]

    @property
    def dependencies(self) -> list[Spec]:
        return self.train.specs + self.validation.specs

    @property
    def architecture_code(self) -> Source:
        return get_source_code(get_source_path(self.recipe.network.architecture))

    @property
    def sources(self) -> list[Source]:
        return [*super().sources, self.architecture_code]

    @property
    def disk_bytes(self) -> int:
        return BYTES_PER_SQUARED_STATE * getattr(self.recipe.network, "state", 0) ** 2

    @property
    def work(self) -> int:
        training = self.recipe.training
        items = (training.steps_per_epoch or 0) * training.batch_size * training.sentences_per_image
        return training.epochs * (items or self.train.pool.scene_count * self.recipe.features.views)


def identify_run(recipe: Recipe, *other_values: Any) -> Any:
    """Options at their defaults are omitted, so that adding an option changes no key."""
    unused = set() if recipe.may_have_batch_norm else {"recompute_norm_statistics"}
    if recipe.training.optimiser != "soap":
        unused.add("max_rotated_dimension")
    values = recipe.model_dump(mode="json", exclude={"training": unused}, exclude_defaults=True)
    return [values, *other_values]


@dataclass(frozen=True)
class AnswersSpec(Spec):
    """A run's predictions on all its test sets. A job for each would mostly import torch."""

    run: RunSpec
    tests: Mapping[str, SplitSpec]
    script = "evaluate"
    is_durable = True

    @cached_property
    def test_files(self) -> dict[str, tuple[list[str], str, bool]]:
        """By test set: its features, its examples, and whether to skip unknown words."""
        return {n: (t.features, t.examples, t.skip_unknown_words) for n, t in self.tests.items()}

    @property
    def features(self) -> list[str]:
        return [path for features, _, _ in self.test_files.values() for path in features]

    @property
    def examples(self) -> list[str]:
        return [examples for _, examples, _ in self.test_files.values()]

    @property
    def identity(self) -> Any:
        return self.test_files

    @property
    def wildcards(self) -> dict[str, str]:
        return self.run.wildcards | {"answers_key": self.key}

    @property
    def directory(self) -> str:
        return paths.STORED_ANSWERS.format(**self.wildcards)

    @property
    def outputs(self) -> list[str]:
        return [f"{self.directory}/{paths.CHECKSUMS}"] if self.tests else []

    @property
    def dependencies(self) -> list[Spec]:
        return [self.run, *(spec for test in self.tests.values() for spec in test.specs)]

    @property
    def sources(self) -> list[Source]:
        return [*super().sources, self.run.architecture_code]

    def is_finished(self) -> bool:
        return self.run.is_finished() and (not self.tests or is_complete(Path(self.directory)))


@dataclass(frozen=True)
class PublishedRun(Spec):
    """The copy of a run and its answers at their documented paths, which have no key."""

    answers: AnswersSpec
    experiment: str
    is_durable, has_keyed_path = True, False

    @property
    def run(self) -> RunSpec:
        return self.answers.run

    @cached_property
    def key(self) -> str:
        return self.answers.directory

    @property
    def wildcards(self) -> dict[str, str]:
        return self.run.names

    @cached_property
    def directory(self) -> str:
        return f"{paths.RESULTS}/{self.experiment}/{paths.PUBLISHED_RUN.format(**self.wildcards)}"

    @property
    def weights(self) -> str:
        return f"{self.directory}/{paths.WEIGHTS}"

    @property
    def record(self) -> str:
        return f"{self.directory}/{paths.RECORD}"

    def list_predictions(self, tests: Iterable[str] = ()) -> list[str]:
        return [f"{self.directory}/predictions/{test}.csv" for test in tests or self.answers.tests]

    @property
    def outputs(self) -> list[str]:
        return [self.weights, self.record, *self.list_predictions()]

    @property
    def stored_files(self) -> list[str]:
        """The original of each output."""
        predictions = [f"{self.answers.directory}/{test}.csv" for test in self.answers.tests]
        return [*self.run.outputs[:2], *predictions]

    @property
    def dependencies(self) -> list[Spec]:
        return [self.answers]

    @property
    def disk_bytes(self) -> int:
        return self.run.disk_bytes

    def is_finished(self) -> bool:
        has_key = read_key_file(Path(self.directory, paths.RUN_KEY)) == self.key
        if not (self.answers.is_finished() and super().is_finished() and has_key):
            return False
        pairs = zip(self.outputs, self.stored_files, strict=True)
        return all(Path(a).stat().st_size == Path(b).stat().st_size for a, b in pairs)


def specify_runs(
    setting: SettingSpec, model: str, recipe: Recipe, seeds: Iterable[int], config: CommonConfig
) -> list[PublishedRun]:
    def add_features(split: SplitSpec, views: int = 1) -> SplitSpec:
        features = recipe.features.model_copy(update={"views": views})
        return replace(
            split, shards=specify_features(split.pool, features, setting.colours, config)
        )

    train = add_features(setting.train, recipe.features.views)
    validation = add_features(setting.validation)
    tests = {name: add_features(test) for name, test in setting.tests.items()}
    names = setting.study, model, setting.name
    runs = [
        RunSpec(*names, seed, recipe, config.precision, setting.colours, train, validation)
        for seed in seeds
    ]
    return [PublishedRun(AnswersSpec(run, tests), config.experiment) for run in runs]


def list_predictions(runs: Iterable[PublishedRun], tests: Iterable[str] = ()) -> list[str]:
    return [path for run in runs for path in run.list_predictions(tests)]
