"""Build and load an experiment's results from Python."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
lazy import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath
from bigmost.config.fields import require_known
from bigmost.experiment.experiment import Experiment, plan_experiment
from bigmost.locations import SHIPPED
from bigmost.specs.data import ShardSpec
from bigmost.specs.runs import PublishedRun
from bigmost.studies.interface import Study
lazy from bigmost.analysis.predictions import drop_control_answers, read_predictions
lazy from bigmost.api.dataset import SceneDataset
lazy from bigmost.ask import TrainedRun
lazy from bigmost.base.tabular import read_csv, read_parquet

ERROR_LINE_COUNT = 20


class LoadedExperiment:
    """Each method first builds, under results/, whatever it needs that is missing or out of date.

    `study` defaults to the first of the config's `studies`.
    """

    def __init__(self, plan: Experiment) -> None:
        self._plan = plan
        self.config = plan.config
        self.directory = Path(plan.directory)

    def build_target(self, *targets: str, cores: int | str = "all") -> None:
        """Run Snakemake for targets, such as `table1`, or for paths. The default is `report`."""
        project = Path() if Path("Snakefile").exists() else SHIPPED
        command = [sys.executable, "-m", "snakemake", *targets, "--cores", str(cores)]
        command += ["--snakefile", str(project / "Snakefile")]
        command += ["--workflow-profile", str(SHIPPED / "profiles/default")]
        settings = json.loads(json.dumps(self._plan.settings, default=str))  # paths become text
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml") as file:
            yaml.safe_dump(settings, file, sort_keys=False)
            file.flush()
            _run_workflow([*command, "--configfile", file.name])

    def load_table(self, name: str, study: str | None = None) -> pd.DataFrame:
        """Return a study's table, such as `table1` or `figures/distance`, or else `sweep`."""
        name = name.removesuffix(".csv")
        has_path = name == "sweep" or name.partition("/")[0] in self._plan.studies
        stem = name if has_path else f"{self._get_study(study).name}/{name}"
        self.build_target(path := f"{self.directory}/{stem}.csv")
        return read_csv(path)

    def load_items(self, study: str | None = None) -> pd.DataFrame:
        """Return the exported test items. `file` is the path of each one's image."""
        items = self.load_table("stimuli", study)
        directory = self.directory.absolute() / self._get_study(study).name / "stimuli"
        return items.assign(file=f"{directory}/" + items["file"])

    def load_answers(self, study: str | None = None) -> pd.DataFrame:
        """Return every model's and system's `probability` of yes for every test item."""
        selected = self._get_study(study)
        paths = [path for run in selected.runs for path in run.list_predictions()]
        self.build_target(*paths, *selected.answer_tables)
        return drop_control_answers(read_predictions([*paths, *selected.answer_tables]))

    def load_run(
        self, model: str, setting: str, seed: int = 0, study: str | None = None
    ) -> TrainedRun:
        run = self._find_run(study, model=model, setting=setting, seed=seed)
        if not run.is_finished():
            self.build_target(run.weights)
        return TrainedRun(run.directory)

    def load_dataset(
        self, setting: str, split: str = "train", study: str | None = None
    ) -> SceneDataset:
        """Return `train`, `validation` or a test set, at the study's `features.pixels`."""
        answers = self._find_run(study, setting=setting).answers
        splits = {**answers.tests, "train": answers.run.train, "validation": answers.run.validation}
        require_known("split", [split], splits)
        shard = splits[split].shards[0]
        images = shard.images if isinstance(shard, ShardSpec) else shard
        if missing := [p for p in (splits[split].examples, images.path) if not Path(p).exists()]:
            self.build_target(*missing)
        return SceneDataset(read_parquet(splits[split].examples), Path(images.path).absolute())

    def _get_study(self, name: str | None) -> Study:
        require_known("study", [name := name or self.config.studies[0]], self._plan.studies)
        return self._plan.studies[name]

    def _find_run(self, study: str | None, **names: object) -> PublishedRun:
        runs = self._get_study(study).runs
        for kind, name in names.items():
            require_known(kind, [str(name)], dict.fromkeys(run.wildcards[kind] for run in runs))
            runs = [run for run in runs if run.wildcards[kind] == str(name)]
        return runs[0]


def _run_workflow(command: list[str]) -> None:
    """Print only its progress, through Python, so that a notebook shows it."""
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if "jobs done" in line:
                print(line, end="", file=sys.stderr)
    if process.returncode:
        errors = [line.partition("error: ")[2] for line in lines if "error: " in line]
        raise InputError(errors[0].strip() if errors else "".join(lines[-ERROR_LINE_COUNT:]))


def load_experiment(config: StrPath | Mapping[str, Any] | None = None) -> LoadedExperiment:
    """Take a config file or its keys. They override config/config.yaml, if there is one."""
    files: list[StrPath] = [*Path("config").glob("config.yaml")]
    if isinstance(config, Mapping | None):
        return LoadedExperiment(plan_experiment(files, config or {}))
    return LoadedExperiment(plan_experiment([*files, config], {}))
