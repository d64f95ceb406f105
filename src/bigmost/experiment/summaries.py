"""Keys of the tables, figures and other files whose documented paths have no key."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bigmost.base.hashing import hash_file, hash_json
from bigmost.experiment.experiment import Experiment
from bigmost.specs import paths
from bigmost.specs.sources import get_function_code, get_source_code
from bigmost.specs.store import read_key_file


@dataclass(frozen=True)
class Summary:
    key: str
    key_file: str
    outputs: list[str]

    def is_finished(self) -> bool:
        has_key = read_key_file(Path(self.key_file)) == self.key
        return has_key and all(Path(path).exists() for path in self.outputs)


class SummaryKeys:
    def __init__(self, experiment: Experiment) -> None:
        self.directory = f"{experiment.directory}/{paths.KEYS}"
        self.keys = {path: run.key for run in experiment.runs for path in run.outputs}

    def add_rule(
        self, name: str, script: Path, inputs: list[str], params: Any, outputs: list[str]
    ) -> Summary:
        """Call it for each rule after those that make its inputs."""
        code = [get_source_code(script)]
        params = dict(params.items())
        code += [get_function_code(params["function"])] if "function" in params else []
        # JSON objects are hashed with sorted keys, but the order of settings orders a table's rows.
        ordered_params = json.dumps(params)
        key = hash_json(
            [[each.digest for each in code], [*map(self._get_key, inputs)], ordered_params]
        )
        self.keys |= dict.fromkeys(outputs, key)
        return Summary(key, f"{self.directory}/{name}", outputs)

    def _get_key(self, path: str) -> str:
        if path.startswith(f"{paths.RESULTS}/"):
            return self.keys.get(path, path)  # a path in the cache contains its key
        return get_source_code(Path(path)).digest if path.endswith(".py") else hash_file(path)
