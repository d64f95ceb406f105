"""The size study's runs, and which of them each table and figure uses."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from bigmost.config.architectures import OPTIONS_CLASSES
from bigmost.config.common import CommonConfig
from bigmost.config.networks import TextOptions
from bigmost.config.sweep import expand_sweep
from bigmost.specs.data import PoolSpec
from bigmost.specs.runs import PublishedRun, SettingSpec, specify_runs
from bigmost.specs.spec import Spec
from bigmost.specs.systems import QuestionsSpec
from bigmost.studies.interface import Study
from bigmost.studies.size.config import SizeConfig
from bigmost.studies.size.data import GENERATE_SPLIT, SizeData
from bigmost.studies.size.people import PeopleRelease
from bigmost.studies.size.world import RULES, Split, TestSet
lazy from bigmost.analysis.audit import Dataset
lazy from bigmost.studies.size import analyses, audit, questions, sampling

LIST_QUESTIONS = "bigmost.studies.size.questions:list_questions"
TABLE1_TESTS = ("seen", "unseen", "balanced")
UNEXPECTED_PERCENT_OF_PAIRS = {"expected": 0, "all": 50, "unexpected": 100}


class SizeStudy(Study[SizeConfig]):
    name, title, order = "size", "“Big” and “small”", 0
    citation = "Pezzelle and Fernández (2019)"
    config_class = SizeConfig
    scored_columns = {"adjective": str, "noun": str, "depth": float} | dict.fromkeys(RULES, bool)
    headline_files = ("table1.md", "systems.md", "search_winner.yaml")

    def __init__(self, common: CommonConfig) -> None:
        super().__init__(common)
        config = self.config
        self.title = config.scale.title
        self.data = SizeData(config, common.data_seed)
        self.settings = {name: self.data.build_setting(name) for name in config.settings}
        one_per_class = TestSet(pairs="expected", items=config.scenes.count_classes("expected"))
        self.figure1_pool = self.data.build_pool("figure1", one_per_class)

        settings = {name: config.setting_definitions[name] for name in config.settings}
        settings = settings if config.reference else {}
        self.partial_settings = [name for name, setting in settings.items() if setting.shapes]
        """The reference model's settings that flip only some shapes."""
        self.table1_percents = {
            name: setting.unexpected_percent + UNEXPECTED_PERCENT_OF_PAIRS[dataset.pairs]
            for name, setting in settings.items()
            if set(TABLE1_TESTS) <= set((dataset := config.get_dataset(name)).tests)
            and not setting.shapes
        }
        """Table 1's settings, each with its percentage of unexpected items."""

    def list_settings(self) -> list[str]:
        return self.config.settings

    def build_setting(self, name: str, model: str) -> SettingSpec:
        return self.settings[name]

    def count_runs(self) -> int:
        grid = self.config.search.model_dump(exclude={"overfit_limit"})
        return super().count_runs() + math.prod(map(len, grid.values()))

    @cached_property
    def table1_runs(self) -> list[PublishedRun]:
        runs = [each for each in self.runs if each.run.model == self.config.reference]
        return [each for each in runs if each.run.setting in self.table1_percents]

    @property
    def has_sentence_states(self) -> bool:
        """Whether Table 1's model is a shipped one with a recurrent sentence encoder."""
        return any(
            isinstance(network, TextOptions) and network.architecture in OPTIONS_CLASSES
            for network in (each.run.recipe.network for each in self.table1_runs)
        )

    @cached_property
    def attention_run(self) -> PublishedRun | None:
        """The first run of `degree` on segmented objects that is tested on unseen pairs."""
        for each in self.runs:
            recipe = each.run.recipe
            is_degree = each.run.model == recipe.network.architecture == "degree"
            if is_degree and recipe.features.objects and "unseen" in each.answers.tests:
                return each
        return None

    @cached_property
    def search_runs(self) -> list[PublishedRun]:
        """A sweep of the reference model, with one seed and no tests."""
        search, reference = self.config.search, str(self.config.reference)
        settings = [self.data.build_setting(name, with_tests=False) for name in search.settings]
        sweep = {
            f"size.model_definitions.{reference}.{key}": values
            for key, values in (search.get_sweep() if settings else {}).items()
        }
        runs = []
        for _, point in expand_sweep(type(self.common), self.common.model_dump(), sweep):
            recipe = getattr(point, self.name).model_definitions[reference].recipe
            rate, network = recipe.training.learning_rate, recipe.network
            model = f"search-{rate:g}-{network.dropout:g}-{network.classifier_batch_norm}"
            for setting in settings:
                runs += specify_runs(setting, model, recipe, self.seeds[:1], self.common)
        return runs

    @property
    def test_pools(self) -> dict[str, PoolSpec]:
        return self.data.test_pools | self.data.people_pools

    def specify_questions(self) -> list[QuestionsSpec]:
        count, pixels = self.config.system_items, self.config.export.pixels
        return [
            QuestionsSpec(name, pool, LIST_QUESTIONS, count, min(count, pool.scene_count), pixels)
            for name, pool in self.test_pools.items()
        ]

    def list_specs(self) -> list[Spec]:
        return [*super().list_specs(), *self.search_runs, self.figure1_pool]

    def check_generators(self, default: SizeConfig) -> None:
        if (self.config.scenes, self.config.scale) == (default.scenes, default.scale):
            return
        pools = [*self.data.training_pools.values(), *self.data.test_pools.values()]
        splits = [Split(**p.values["split"]) for p in pools if p.function == GENERATE_SPLIT]
        one_per_class = {"pairs": "expected", "items": self.figure1_pool.scene_count}
        for split in {(split.task, split.hard, split.matched): split for split in splits}.values():
            sampling.generate_split(split.model_copy(update=one_per_class))

    def check_inputs(self) -> None:
        if path := self.config.people.path:
            self.read_released_answers(Path(path).expanduser())

    @staticmethod
    def select_items(examples: pd.DataFrame, test: str, item_count: int) -> pd.DataFrame:
        return questions.select_items(examples, test, item_count)

    @staticmethod
    def read_released_answers(directory: Path) -> list[dict[str, Any]]:
        return PeopleRelease(directory).read_judgments()

    @staticmethod
    def label_items(items: pd.DataFrame) -> dict[str, pd.Series]:
        return {"pair": items["adjective"] + " " + items["noun"]}

    @staticmethod
    def read_released_dataset(path: Path) -> Dataset | None:
        return audit.read_released_dataset(path)

    @staticmethod
    def audit_dataset(dataset: Dataset, config: SizeConfig) -> dict[str, Any]:
        return audit.audit_dataset(dataset, config.scenes.k_mean)

    @staticmethod
    def score_models(predictions: pd.DataFrame) -> pd.DataFrame:
        return Study.score_models(predictions[~predictions["test_set"].str.endswith("-swapped")])

    def generate_example(self, seed: int) -> tuple[np.ndarray, pd.Series]:
        world = self.config.scenes
        count = world.count_classes("all")
        split = Split(name="example", seed=seed, world=world, scale=self.config.scale, items=count)
        scenes, examples = sampling.generate_split(split)
        return scenes[0], examples.iloc[0]

    @classmethod
    def score_answers(cls, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return analyses.score_system(predictions)


STUDY = SizeStudy
