"""Specs of a pretrained model, and of its answers."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bigmost.config.systems import System
from bigmost.specs import paths
from bigmost.specs.data import PoolSpec
from bigmost.specs.sources import Source, UserFiles, get_function_code, require_path
from bigmost.specs.spec import Spec
from bigmost.specs.store import is_complete

MAX_SHARD_IMAGES = 128


@dataclass(frozen=True)
class HubModelSpec(Spec):
    """A download into the hub's own cache. Its file has the commit that all shards then use."""

    repository: str
    revision: str
    trust_remote_code: bool
    script = "download_model"

    @property
    def identity(self) -> Any:
        return [self.repository, self.revision, self.trust_remote_code]

    @property
    def wildcards(self) -> dict[str, str]:
        return {"hub_model": f"{re.sub(r'[^\w.]', '-', self.repository)}-{self.key}"}

    @property
    def outputs(self) -> list[str]:
        return [paths.HUB_MODEL.format(**self.wildcards)]


@dataclass(frozen=True)
class QuestionsSpec:
    """What a pretrained model is asked about one pool."""

    test: str
    pool: PoolSpec
    function: str
    """Takes scenes, examples, `test` and `item_count`, and returns the questions."""
    item_count: int
    image_count: int
    pixels: int


@dataclass(frozen=True)
class AnswerShardSpec(Spec):
    study: str
    system: str
    options: System
    model: HubModelSpec | UserFiles
    questions: QuestionsSpec
    count: int
    index: int
    script = "ask_model"
    is_durable = True

    @property
    def identity(self) -> Any:
        model = self.model.digest if isinstance(self.model, UserFiles) else self.options.model
        options = self.options.model_dump(mode="json") | {"model": model}
        questions = self.questions
        return [
            options,
            questions.pool.examples,
            questions.item_count,
            questions.pixels,
            self.count,
        ]

    @property
    def wildcards(self) -> dict[str, str]:
        names = {"study": self.study, "system": self.system, "test": self.questions.test}
        return names | {"key": self.key, "shard": str(self.index)}

    @property
    def directory(self) -> str:
        return paths.STORED_SHARD.format(**self.wildcards)

    @property
    def outputs(self) -> list[str]:
        return [f"{self.directory}/{paths.CHECKSUMS}"]

    @property
    def download(self) -> list[str]:
        return self.model.outputs if isinstance(self.model, HubModelSpec) else []

    @property
    def dependencies(self) -> list[Spec]:
        return [each for each in (self.questions.pool, self.model) if isinstance(each, Spec)]

    @property
    def sources(self) -> list[Source]:
        files = [self.model, self.questions.pool.image_files]
        user_files = [each for each in files if isinstance(each, UserFiles)]
        return [*super().sources, get_function_code(self.questions.function), *user_files]

    @property
    def work(self) -> int:
        return math.ceil(self.questions.image_count / self.count)

    def is_finished(self) -> bool:
        return is_complete(Path(self.directory))


def specify_answers(
    study: str, name: str, options: System, questions: list[QuestionsSpec], precision: str
) -> list[AnswerShardSpec]:
    location = str(options.model)
    model: HubModelSpec | UserFiles
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", location) and not Path(location).exists():
        model = HubModelSpec(location, options.revision, options.trust_remote_code)
    else:
        model = UserFiles(require_path(location, f"{study}.systems.{name}.model"))
        options = options.model_copy(update={"model": str(model.path)})
    if options.dtype == "auto":
        options = options.model_copy(update={"dtype": precision})
    return [
        AnswerShardSpec(study, name, options, model, each, count, index)
        for each in questions
        for count in [math.ceil(each.image_count / MAX_SHARD_IMAGES)]
        for index in range(count)
    ]
