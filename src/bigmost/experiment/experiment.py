"""An experiment: a config, its studies, and the specs of all their results."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath
from bigmost.config.common import CommonConfig
from bigmost.config.load import merge_layers
from bigmost.experiment.changes import load_preset
from bigmost.experiment.config import STUDIES, Config, validate_config
from bigmost.experiment.sweeps import list_sweep_points
from bigmost.specs import paths
from bigmost.specs.data import ImagesSpec
from bigmost.specs.runs import PublishedRun
from bigmost.specs.spec import Spec, index_specs
from bigmost.systems.imported import read_answers

MAX_RUNS = 5000


class Experiment:
    def __init__(self, config: CommonConfig, settings: Mapping[str, Any] | None = None) -> None:
        """A sweep needs `settings`, the values from which `config` was validated."""
        self.config = config = _redirect_smoke_run(config)
        self.settings = {**(settings or {})} | config.model_dump(include={"experiment", "studies"})
        self.sweep = list_sweep_points(config, self.settings)
        self.record = self.settings if self.sweep else config.model_dump(mode="json")
        """The config to save. In a sweep's, models have yet to inherit their study's recipe."""
        self.directory = f"{paths.RESULTS}/{config.experiment}"
        self.studies = {name: study(config) for name, study in STUDIES.items()}
        self.all_studies = [*self.studies.values(), *(point.study for point in self.sweep)]
        if (run_count := sum(study.count_runs() for study in self.all_studies)) > MAX_RUNS:
            raise InputError(
                f"the config has {run_count:,} runs (seeds × settings × models), and the limit is "
                f"{MAX_RUNS:,}; divide them between experiments"
            )
        self.reported_runs = [run for name in config.studies for run in self.studies[name].runs]
        self.browsed = self._list_browsed_tests()
        specs = [spec for study in self.studies.values() for spec in study.list_specs()]
        self.sweep_specs = [spec for point in self.sweep for spec in point.list_specs()]
        browsed_images = [images for images, _ in self.browsed.values()]
        self.specs = index_specs([*specs, *self.sweep_specs, *browsed_images])
        self.answer_files = [f for study in self.all_studies for f in study.answer_files.values()]
        self.runs = [spec for spec in specs if isinstance(spec, PublishedRun)]

    def find_spec(self, wildcards: Mapping[str, str]) -> Spec | None:
        return self.specs.get(frozenset(wildcards.items()))

    def get_spec(self, wildcards: Mapping[str, str]) -> Spec:
        if spec := self.find_spec(wildcards):
            return spec
        names = ", ".join(f"{name} {value}" for name, value in wildcards.items())
        raise InputError(f"the config has no job for {names}")

    def match_wildcard(self, wildcard: str, **fields: str) -> str:
        """Return a regular expression for the values of `wildcard` in the specs with `fields`."""
        return match_any(
            spec.wildcards[wildcard]
            for spec in self.specs.values()
            if all(getattr(spec, name, None) == value for name, value in fields.items())
        )

    def check_generators(self) -> None:
        default = load_preset("compact")
        for study in self.all_studies:
            study.check_generators(getattr(default, study.name))

    def check_inputs(self) -> None:
        for study in self.all_studies:
            study.check_inputs()
        for path in filter(Path.is_file, {file.path for file in self.answer_files}):
            read_answers(path)

    def group_by_test_sets(self) -> dict[str, list[PublishedRun]]:
        """Group each study's runs by their list of test sets, under a unique name."""
        groups: dict[tuple[str, ...], list[PublishedRun]] = {}
        for run in self.runs:
            groups.setdefault((run.run.study, *run.answers.tests), []).append(run)
        names = [study for study, *_ in groups]
        return {
            f"{name}{names[:index].count(name) or ''}": runs
            for index, (name, runs) in enumerate(zip(names, groups.values(), strict=True))
        }

    def _list_browsed_tests(self) -> dict[str, tuple[ImagesSpec, list[str]]]:
        """Return, by "study: test set", its images, and the files of answers to show."""
        browsed: dict[str, tuple[ImagesSpec, list[str]]] = {}
        for run in self.reported_runs:
            study = self.studies[run.run.study]
            for name, test in run.answers.tests.items():
                if test.is_browsed and run.run.seed == study.seeds[0]:
                    images = ImagesSpec(test.pool, study.config.features.pixels)
                    _, predictions = browsed.setdefault(f"{study.name}: {name}", (images, []))
                    predictions += run.list_predictions([name])
        for study in (self.studies[name] for name in self.config.studies):
            for name, pool in study.test_pools.items() if study.answer_tables else ():
                images = ImagesSpec(pool, study.config.features.pixels)
                browsed.setdefault(f"{study.name}: {name}", (images, []))[1].extend(
                    study.answer_tables
                )
        return browsed


def plan_experiment(files: Iterable[StrPath], overrides: Mapping[str, Any]) -> Experiment:
    settings = merge_layers(Config, files, overrides)
    return Experiment(validate_config(settings), settings)


def match_any(values: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(values)))) or "(?!)"


def _redirect_smoke_run(config: CommonConfig) -> CommonConfig:
    """Use `<experiment>-smoke`, if toy results would otherwise replace real ones."""
    recorded = Path(paths.RESULTS, config.experiment, "config.yaml")
    is_real = recorded.exists() and b"preset: smoke" not in recorded.read_bytes().splitlines()
    if config.preset == "smoke" and is_real:
        return config.model_copy(update={"experiment": f"{config.experiment}-smoke"})
    return config
