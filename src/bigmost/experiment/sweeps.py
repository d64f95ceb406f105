"""The studies that the config key `sweep` adds to an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bigmost.base.errors import InputError
from bigmost.config.common import CommonConfig
from bigmost.config.sweep import expand_sweep
from bigmost.experiment.changes import NEUTRAL_KEYS
from bigmost.experiment.config import STUDIES, Config
from bigmost.specs.spec import Spec
from bigmost.studies.interface import Study


@dataclass(frozen=True)
class SweepPoint:
    """One study under one combination of values. Its runs stay in the store."""

    values: dict[str, str]
    study: Study

    def list_specs(self) -> list[Spec]:
        pools = self.study.test_pools.values() if self.study.answer_tables else []
        return [*(run.answers for run in self.study.runs), *self.study.list_shards(), *pools]

    def describe_files(self) -> dict[str, Any]:
        """Return what `compute_tables` reads for this point."""
        study, pools = self.study, self.study.test_pools.values()
        return {
            "values": self.values,
            "study": study.name,
            "records": [each.stored_files[1] for each in study.runs],
            "predictions": [
                f"{each.answers.directory}/{name}.csv"
                for each in study.runs
                for name, test in each.answers.tests.items()
                if test.is_browsed
            ],
            "scenes": [pool.scenes for pool in pools],
            "examples": [pool.examples for pool in pools],
            "systems": study.answer_sources if study.answer_tables else None,
        }


def list_sweep_points(config: CommonConfig, settings: Mapping[str, Any]) -> list[SweepPoint]:
    """`settings` are the values of `config` before its models inherited their study's recipe."""
    for key in config.sweep:
        if (section := key.partition(".")[0]) in (*NEUTRAL_KEYS, "preset"):
            raise InputError(f"sweep cannot vary {section}; give each value its own experiment")
        if section in STUDIES and section not in config.studies:
            raise InputError(f"sweep varies {key}, but `studies` does not list {section}")
    return [
        SweepPoint(values, STUDIES[name](point))
        for values, point in expand_sweep(Config, settings, config.sweep)
        for name in config.studies
    ]
