"""The settings of the size study."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.fields import (
    Distinct,
    Fraction,
    ItemCount,
    Name,
    NonEmpty,
    Section,
    Seed,
    require_known,
    require_multiple,
)
from bigmost.config.networks import DegreeOptions, Dropout, FilmOptions, ToldOppositesOptions
from bigmost.config.study import SystemStudyConfig
from bigmost.config.systems import System
from bigmost.studies.size.scales import PUBLISHED_SCALE, Scale
from bigmost.studies.size.world import Setting, Source, TestSet, World

PEOPLE = "people"
UPRIGHT_VIEWS = 4
"""The later views transpose the image."""


class Dataset(Source):
    train: ItemCount
    """Training items."""
    validation: ItemCount
    """Validation items."""
    tests: NonEmpty[Name]
    """The test sets of the models that are trained on it."""


class Malevic(Section):
    path: str | None
    """A checkout of the released MALeViC data, to use in place of generated scenes."""
    splits: NonEmpty[Name] | None
    """What to take from it: `train`, `validation` and names of test sets. `null` is all it has."""


class People(Section):
    path: str | None
    """A checkout of the released human judgments, which become the system `people`."""


class Search(Section):
    settings: Distinct[Name]
    """Sweep the values below on these settings, with no tests. Empty means no search."""
    learning_rate: NonEmpty[Annotated[float, Field(gt=0, le=1)]]
    """Values to try."""
    dropout: NonEmpty[Dropout]
    """Values to try."""
    classifier_batch_norm: NonEmpty[Literal["off", "on", "pooled"]]
    """Values to try."""
    overfit_limit: Fraction | None
    """Drop a candidate once its training accuracy is this far above its validation accuracy."""

    def get_sweep(self) -> dict[str, list[Any]]:
        return {
            "training.learning_rate": self.learning_rate,
            "network.dropout": self.dropout,
            "network.classifier_batch_norm": self.classifier_batch_norm,
            "training.overfit_limit": [self.overfit_limit],
        }


class SizeConfig(SystemStudyConfig):
    settings: NonEmpty[Name]
    """The settings to run, from `setting_definitions`."""
    setting_definitions: dict[Name, Setting]
    """By name, what a model is trained on."""
    datasets: dict[Name, Dataset]
    """By name, a pool of training and validation scenes, which its settings share."""
    test_sets: dict[Name, TestSet]
    """By name, a pool of test scenes."""
    scale: Scale
    scenes: World
    swap_seed: Seed
    """Chooses the items that are flipped."""
    malevic: Malevic
    people: People
    search: Search

    def get_systems(self) -> dict[str, System]:
        released = {PEOPLE: System(answers=self.people.path)} if self.people.path else {}
        return self.systems | released

    def get_dataset(self, setting: str) -> Dataset:
        return self.datasets[self.setting_definitions[setting].dataset]

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if any(model.training.sentences_per_image > 1 for model in self.model_definitions.values()):
            raise InputError("sentences_per_image must be 1: there is one sentence for each image")
        if self.people.path and PEOPLE in (*self.systems, *self.models):
            raise InputError(f"people.path adds the system '{PEOPLE}'; rename yours")
        limited = [name for model in self.model_definitions.values() for name in model.only or []]
        named = [*self.settings, *self.search.settings]
        require_known("setting", [*named, *limited], self.setting_definitions)
        if self.search.settings and not (
            self.reference
            and isinstance(self.model_definitions[self.reference].network, FilmOptions)
        ):
            raise InputError(
                "search.settings needs a reference_model with FiLM's options in models"
            )
        splits = ["train", "validation", *self.test_sets]
        require_known("split", self.malevic.splits or [], splits)
        if self.malevic.splits and not self.malevic.path:
            raise InputError("malevic.splits has no effect without malevic.path")
        for name in named:
            setting = self.setting_definitions[name]
            require_known("dataset", [setting.dataset], self.datasets)
            dataset = self.datasets[setting.dataset]
            require_known("test set", dataset.tests, self.test_sets)
            for split in ("train", "validation"):
                items = getattr(dataset, split)
                key = f"datasets.{setting.dataset}.{split}"
                require_multiple(key, items, self.scenes.count_classes(dataset.pairs))
                self._check_flips(name, split, items, dataset)
            for test in dataset.tests:
                test_set = self.test_sets[test]
                key = f"test_sets.{test}.items"
                require_multiple(key, test_set.items, self.scenes.count_classes(test_set.pairs))
        return self

    @model_validator(mode="after")
    def _apply_scale(self) -> Self:
        scale = self.scale
        if scale != PUBLISHED_SCALE and (self.malevic.path or self.people.path):
            raise InputError("malevic.path and people.path need the default scale, area in English")
        if len(set(map(scale.substitute, self.scenes.colours))) < len(self.scenes.colours):
            raise InputError("lightness shows white as magenta; remove one from scenes.colours")
        for name, model in self.model_definitions.items():
            if isinstance(model.network, DegreeOptions) and scale.template != Scale().template:
                raise InputError(f"'{name}' needs the English template; remove it from models")
            if (
                isinstance(model.network, ToldOppositesOptions)
                and scale != PUBLISHED_SCALE
                and set(scale.adjectives) not in map(set, model.network.opposites)
            ):
                raise InputError(f"network.opposites of '{name}' needs {list(scale.adjectives)}")
            if scale.measure == "height":
                if model.training.flips:
                    raise InputError(f"training.flips of '{name}' would change objects' heights")
                views = {"views": min(model.features.views, UPRIGHT_VIEWS)}
                features = model.features.model_copy(update=views)
                self.model_definitions[name] = model.model_copy(update={"features": features})
        return self

    def list_permuted_colours(self) -> list[str]:
        """Views can recolour only saturated objects, and English sentences."""
        can_permute = self.scale.is_english and self.scale.measure != "lightness"
        return self.scenes.colours if can_permute else []

    def _check_flips(self, name: str, split: str, items: int, dataset: Dataset) -> None:
        setting = self.setting_definitions[name]
        require_known("shape", setting.shapes or [], self.scenes.shapes)
        if not setting.unexpected_percent:
            return
        key = f"setting_definitions.{name}.unexpected_percent is {setting.unexpected_percent:g}"
        if dataset.pairs != "expected":
            raise InputError(f"{key}, but only a dataset with 'pairs: expected' can be flipped")
        min_percent = 100 * 2 * len(self.scenes.shapes) / items
        if setting.unexpected_percent < min_percent - 1e-9:
            raise InputError(
                f"{key}, too few of {items} {split} items to flip one for each noun and answer; "
                f"use at least {math.ceil(min_percent * 1000) / 1000:g}, or more items"
            )
