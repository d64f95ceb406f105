"""The base class of a study. Each package here defines one, as `STUDY` in its study.py."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

lazy import numpy as np
lazy import pandas as pd

from bigmost.base.errors import InputError
from bigmost.config.common import CommonConfig
from bigmost.config.study import StudyConfig
from bigmost.specs import paths
from bigmost.specs.data import PoolSpec
from bigmost.specs.runs import PublishedRun, SettingSpec, specify_runs
from bigmost.specs.sources import UserFiles, require_path
from bigmost.specs.spec import Spec
from bigmost.specs.systems import AnswerShardSpec, QuestionsSpec, specify_answers
lazy from bigmost.analysis.audit import Dataset
lazy from bigmost.analysis.intervals import aggregate_over_seeds
lazy from bigmost.analysis.predictions import CELL_COLUMNS


class Study[C: StudyConfig]:
    """Import numpy and pandas lazily in a subclass's module: it is loaded to build the DAG."""

    name: ClassVar[str]
    """Also the name of its package, rule file, config section and target."""
    title: str
    config_class: ClassVar[type[StudyConfig]]
    citation: ClassVar[str] = ""
    headline_files: ClassVar[Sequence[str]] = ()
    """The text files in its results directory that are printed at the end of a run."""
    scored_columns: ClassVar[Mapping[str, type]] = {}
    """The columns of its exported items that `score_answers` reads."""
    setting_column: ClassVar[str] = "setting"
    """What its tables call a setting."""
    order: ClassVar[int] = 100

    def __init__(self, common: CommonConfig) -> None:
        self.common = common
        self.config: C = getattr(common, self.name)
        self.seeds: list[int] = getattr(self.config, "seeds", common.seeds)

    def list_settings(self) -> list[str]:
        raise NotImplementedError

    def build_setting(self, name: str, model: str) -> SettingSpec:
        raise NotImplementedError

    def count_runs(self) -> int:
        """Count the runs without building their specs."""
        models = self.config.model_definitions.values()
        settings = self.list_settings()
        return len(self.seeds) * sum(m.applies_to(name) for m in models for name in settings)

    @cached_property
    def runs(self) -> list[PublishedRun]:
        return [
            run
            for name in self.list_settings()
            for model, definition in self.config.model_definitions.items()
            if definition.applies_to(name)
            for run in specify_runs(
                self.build_setting(name, model), model, definition.recipe, self.seeds, self.common
            )
        ]

    @property
    def test_pools(self) -> dict[str, PoolSpec]:
        """By name, the pools of test items that systems can answer."""
        return {}

    def specify_questions(self) -> list[QuestionsSpec]:
        raise NotImplementedError

    @cached_property
    def answer_shards(self) -> dict[str, list[AnswerShardSpec]]:
        """By name, the answers of each pretrained model."""
        return {
            name: specify_answers(
                self.name, name, system, self.specify_questions(), self.common.precision
            )
            for name, system in self.config.get_systems().items()
            if system.model
        }

    @cached_property
    def answer_files(self) -> dict[str, UserFiles]:
        return {
            name: UserFiles(require_path(system.answers, f"{self.name}.systems.{name}.answers"))
            for name, system in self.config.get_systems().items()
            if system.answers
        }

    @property
    def answer_tables(self) -> list[str]:
        """The file with all systems' answers, if there are any."""
        path = f"{paths.RESULTS}/{self.common.experiment}/{self.name}/{paths.SYSTEM_ANSWERS}"
        return [path] if self.config.get_systems() else []

    @property
    def answer_sources(self) -> dict[str, Any]:
        """The arguments of `collect_answers`."""
        return {
            "study": self.name,
            "tests": list(self.test_pools),
            "export_items": self.config.export.items,  # type: ignore[attr-defined]
            "shards": {n: [s.directory for s in each] for n, each in self.answer_shards.items()},
            "files": {name: str(file.path) for name, file in self.answer_files.items()},
        }

    def list_shards(self) -> list[AnswerShardSpec]:
        return [shard for each in self.answer_shards.values() for shard in each]

    def list_specs(self) -> list[Spec]:
        """Return the specs that the study's rules read, without their dependencies."""
        return [*self.runs, *self.test_pools.values(), *self.list_shards()]

    def check_generators(self, default: C) -> None:
        """Raise if scenes cannot be generated with the values that differ from `default`."""

    def check_inputs(self) -> None:
        """Raise before the first job, for a fault that is too slow to look for in a dry run."""

    @staticmethod
    def select_items(examples: pd.DataFrame, test: str, item_count: int) -> pd.DataFrame:
        """Return that many items of each test set in a pool, as they are exported."""
        raise NotImplementedError

    @staticmethod
    def read_released_answers(directory: Path) -> list[dict[str, Any]]:
        raise InputError(f"{directory} is a directory; name a CSV or JSON Lines file of answers")

    @staticmethod
    def label_items(items: pd.DataFrame) -> dict[str, pd.Series]:
        """Return, by name, the labels by which the report's browser filters test items."""
        return {}

    @staticmethod
    def read_released_dataset(path: Path) -> Dataset | None:
        """Return the dataset at `path`, if it is a file in the authors' format."""
        return None

    @staticmethod
    def audit_dataset(dataset: Dataset, config: Any) -> dict[str, Any] | None:
        return None

    @staticmethod
    def score_models(predictions: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `models.csv` for these answers to its tests."""
        return aggregate_over_seeds(predictions, CELL_COLUMNS)

    @staticmethod
    def label_main_tests(scores: pd.DataFrame) -> pd.Series:
        """Name the test of each row of `models.csv` that a summary figure shows."""
        return scores["test_set"]

    def generate_example(self, seed: int) -> tuple[np.ndarray, pd.Series]:
        """Return a new scene, and an example about it."""
        raise InputError(f"the study '{self.name}' generates no scenes")

    @classmethod
    def score_answers(cls, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Return the tables of another system's answers to the exported items."""
        raise InputError(f"the study '{cls.name}' exports no items to score")
