"""The whole config: the common keys, and a section for each package in `bigmost.studies`."""

import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import create_model, model_validator

from bigmost import studies
from bigmost.base.files import StrPath
from bigmost.config.common import CommonConfig
from bigmost.config.fields import require_known
from bigmost.config.load import merge_layers, parse_config
from bigmost.studies.interface import Study


def _discover_studies() -> dict[str, type[Study]]:
    names = [module.name for module in pkgutil.iter_modules(studies.__path__) if module.ispkg]
    classes = [pkgutil.resolve_name(f"bigmost.studies.{name}.study:STUDY") for name in names]
    return {study.name: study for study in sorted(classes, key=lambda study: study.order)}


STUDIES = _discover_studies()
_SECTIONS: dict[str, Any] = {name: study.config_class for name, study in STUDIES.items()}


class _CheckedConfig(CommonConfig):
    @model_validator(mode="after")
    def _check_studies(self) -> Self:
        require_known("study", self.studies, STUDIES)
        for name in STUDIES:
            getattr(self, name).check_selection(name in self.studies)
        return self


Config = create_model("Config", __base__=_CheckedConfig, **_SECTIONS)


def load_config(
    files: Iterable[StrPath] = (), overrides: Mapping[str, Any] | None = None
) -> CommonConfig:
    return validate_config(merge_layers(Config, files, overrides or {}))


def validate_config(settings: Mapping[str, Any]) -> CommonConfig:
    return parse_config(Config, settings)
