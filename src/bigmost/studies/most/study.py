"""The "most" study's data and runs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
lazy import numpy as np
lazy import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.lexicon import require_words, tokenize_sentence
from bigmost.config.common import CommonConfig
from bigmost.specs.data import PoolSpec, VariantSpec
from bigmost.specs.runs import SettingSpec, SplitSpec
from bigmost.specs.sources import UserFiles, require_path
from bigmost.specs.systems import QuestionsSpec
from bigmost.studies.interface import Study
from bigmost.studies.most.config import MostConfig
from bigmost.studies.most.quantifiers import resolve_quantifier
from bigmost.studies.most.shapeworld_files import ShapeWorldDirectory
from bigmost.studies.most.world import CONTRASTS, FORMS, TEST_CLASSES, Stimuli, TrainingScenes
from bigmost.studies.splits import specify_split
lazy from bigmost.analysis.audit import Dataset
lazy from bigmost.studies.most import analyses, audit, captions, questions, sampling, stimuli

GENERATE_POOL = "bigmost.studies.most.sampling:generate_pool"
CAPTION_POOL = "bigmost.studies.most.captioning:caption_pool"
GENERATE_STIMULI = "bigmost.studies.most.stimuli:generate_stimuli"
LIST_QUESTIONS = "bigmost.studies.most.questions:list_questions"
READ_SHAPEWORLD = "bigmost.studies.most.shapeworld:read_directory"

SPLITS = ("train", "validation")
VALIDATION_CAPTIONS = 5
TRIAL_SCENE_COUNT = 64


class MostStudy(Study[MostConfig]):
    name, title, order = "most", "“Most”", 1
    citation = "Kuhnle and Copestake"
    config_class = MostConfig
    scored_columns = dict.fromkeys(["layout", "control", "ratio", "contrast"], str) | dict.fromkeys(
        ["fewer", "more"], int
    )
    setting_column = "training_set"
    headline_files = ("table.md", "verdict.md", "systems.md")

    def __init__(self, common: CommonConfig) -> None:
        super().__init__(common)
        config = self.config
        lists = config.model_dump(include={"ratios", "weber_ratios", "layouts", "controls"})
        self.stimuli = Stimuli(
            seed=common.data_seed,
            world=config.scenes,
            items=config.test_items,
            **lists,
            quantifiers=tuple(config.list_tested()),
            contrasts=[each for each in CONTRASTS if each in config.caption_forms],
        )
        count = config.stimulus_count
        values = {"stimuli": self.stimuli.model_dump(mode="json")}
        self.stimuli_pool = PoolSpec("stimuli", GENERATE_STIMULI, values, self.name, count)
        self.tests = {"stimuli": SplitSpec(self.stimuli_pool)}
        test_sets = {n: self._open_shapeworld("test_sets", n) for n in config.shapeworld.test_sets}
        for name, directory in test_sets.items():
            pool = self._build_shapeworld_pool(name, directory)
            self.tests[pool.label] = SplitSpec(pool, skip_unknown_words=True)
        self.released_pools = {}
        for name in set(config.training_sets) & set(config.shapeworld.training_sets):
            directory = self._open_shapeworld("training_sets", name)
            for test_set in test_sets.values():
                directory.check_disjoint(test_set)
            needed = directory.list_words("validation") | self._list_stimulus_words()
            require_words(needed, directory.list_words("train"), directory.captions)
            self.released_pools[name] = self._build_shapeworld_pool(name, directory)

    def list_settings(self) -> list[str]:
        return self.config.training_sets

    def build_setting(self, name: str, model: str) -> SettingSpec:
        overlap = self.config.model_definitions[model].overlap
        if name not in self.released_pools:
            train, validation = (self._build_captioned_split(name, s, overlap) for s in SPLITS)
        elif overlap:
            raise InputError(
                f"'overlap' has no effect on ShapeWorld's '{name}'; give '{model}' 'only'"
            )
        else:
            train, validation = (specify_split(self.released_pools[name], s) for s in SPLITS)
        tests = {"validation": replace(validation, is_browsed=False)} | self.tests
        return SettingSpec(self.name, name, train, validation, tests)

    def _build_captioned_split(self, name: str, split: str, overlap: float) -> SplitSpec:
        config, seed = self.config, self.common.data_seed
        count = getattr(config, f"{split}_scenes")
        scenes = TrainingScenes(
            name=split, seed=seed, world=config.scenes, count=count, overlap=overlap
        )
        values: dict[str, Any] = {"pool": scenes.model_dump(mode="json")}
        pool = PoolSpec(split, GENERATE_POOL, values, self.name, count)
        quantifiers = config.list_quantifiers(config.training_set_definitions[name])
        options = {
            "quantifiers": to_jsonable_python(quantifiers),
            "each": config.captions_per_scene if split == "train" else VALIDATION_CAPTIONS,
        }
        if set(config.caption_forms) != set(FORMS):
            options["forms"] = sorted(config.caption_forms)
        variant = VariantSpec(name, CAPTION_POOL, values | options, pool)
        return SplitSpec(pool, variant, {"data_seed": seed})

    def _open_shapeworld(self, key: str, name: str) -> ShapeWorldDirectory:
        path = getattr(self.config.shapeworld, key)[name]
        directory = ShapeWorldDirectory(require_path(path, f"most.shapeworld.{key}.{name}"))
        directory.check_files()
        return directory

    def _build_shapeworld_pool(self, name: str, source: ShapeWorldDirectory) -> PoolSpec:
        values = {"path": UserFiles(source.path, source.files)}
        images = UserFiles(source.path, source.images) if source.images else None
        count = len(source.answers)
        return PoolSpec(f"shapeworld-{name}", READ_SHAPEWORLD, values, self.name, count, images)

    def _list_stimulus_words(self) -> set[str]:
        bodies = [captions.Predicate(colour=colour) for colour in self.config.scenes.colours]
        bodies += [captions.Predicate(shape=shape) for shape in self.config.scenes.shapes]
        tested = map(resolve_quantifier, self.stimuli.quantifiers)
        sentences = [stimuli.format_sentence(each, body) for each in tested for body in bodies]
        return {word for sentence in sentences for word in tokenize_sentence(sentence)}

    @property
    def test_pools(self) -> dict[str, PoolSpec]:
        return {"stimuli": self.stimuli_pool}

    def specify_questions(self) -> list[QuestionsSpec]:
        config = self.config
        count = min(config.system_items, config.test_items)
        image_count = config.stimulus_count // config.test_items * count
        return [
            QuestionsSpec(
                "stimuli",
                self.stimuli_pool,
                LIST_QUESTIONS,
                count,
                image_count,
                config.export.pixels,
            )
        ]

    def list_judged_models(self) -> dict[str, bool]:
        """Return the models that the claims are about, and whether each pools by the maximum.

        They are the first that is as published in what matters for the claims, and the reference.
        """
        definitions = self.config.model_definitions
        pooling = {
            name: getattr(each.network, "pooling", None) for name, each in definitions.items()
        }
        as_published = [
            name
            for name, model in definitions.items()
            if model.network.architecture == "film"
            and pooling[name] == "max"
            and model.features.are_pixels
            and not model.overlap
        ]
        names = filter(None, [*as_published[:1], self.config.reference])
        return {name: pooling[name] == "max" for name in names}

    def check_generators(self, default: MostConfig) -> None:
        ratios = {*self.config.ratios, *self.config.weber_ratios}
        if self.config.scenes == default.scenes:
            ratios -= {*default.ratios, *default.weber_ratios}
        else:
            pools = {each.run.train.pool.key: each.run.train.pool for each in self.runs}
            for pool in (pool for pool in pools.values() if pool.function == GENERATE_POOL):
                trial = pool.values["pool"] | {"count": TRIAL_SCENE_COUNT}
                sampling.generate_scenes(TrainingScenes(**trial))
        if ratios:
            trial = {"ratios": sorted(ratios), "weber_ratios": [], "items": TEST_CLASSES}
            stimuli.generate_stimuli(self.stimuli.model_copy(update=trial))

    @staticmethod
    def select_items(examples: pd.DataFrame, test: str, item_count: int) -> pd.DataFrame:
        return questions.select_items(examples, item_count)

    @staticmethod
    def label_items(items: pd.DataFrame) -> dict[str, pd.Series]:
        if "fewer" not in items:  # ShapeWorld's items
            return {}
        fewer, more = (items[name].astype(int).astype(str) for name in ("fewer", "more"))
        return {"layout": items["layout"], "control": items["control"], "ratio": fewer + ":" + more}

    @staticmethod
    def read_released_dataset(path: Path) -> Dataset | None:
        return audit.read_released_dataset(path)

    @staticmethod
    def audit_dataset(dataset: Dataset, config: MostConfig) -> dict[str, Any]:
        return audit.audit_dataset(dataset)

    @staticmethod
    def score_models(predictions: pd.DataFrame) -> pd.DataFrame:
        return analyses.score_models(analyses.split_predictions(predictions)[0])

    @staticmethod
    def label_main_tests(scores: pd.DataFrame) -> pd.Series:
        is_main = scores["contrast"].eq("both") & scores["ratio"].eq("all")
        return (scores["layout"] + ", " + scores["control"] + " control").where(is_main)

    def generate_example(self, seed: int) -> tuple[np.ndarray, pd.Series]:
        count = TEST_CLASSES * len(self.config.ratios)
        options = self.stimuli.model_copy(update={"seed": seed, "items": count})
        scenes, examples = stimuli.generate_set(
            options, options.layouts[0], options.controls[0], "all"
        )
        return scenes[0], examples.iloc[0]

    @classmethod
    def score_answers(cls, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return analyses.score_system(predictions)


STUDY = MostStudy
