"""Look up an architecture by name: a shipped one, or a file in the project's models/."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from bigmost.base.errors import InputError
from bigmost.base.files import wrap_read_errors
from bigmost.config.fields import require_known
from bigmost.config.networks import (
    CounterOptions,
    DegreeOptions,
    FilmOptions,
    JointOptions,
    Options,
    TextOptions,
    ToldOppositesOptions,
)
from bigmost.locations import PACKAGE

USER_MODEL_DIRECTORY = Path("models")
OPTIONS_CLASSES: dict[str, type[Options]] = {
    "film": FilmOptions,
    "image-only": FilmOptions,
    "text-only": TextOptions,
    "cnn-lstm": JointOptions,
    "stacked-attention": JointOptions,
    "film-told-opposites": ToldOppositesOptions,
    "degree": DegreeOptions,
    "counter": CounterOptions,
}


def list_user_architectures() -> dict[str, Path]:
    paths = sorted(USER_MODEL_DIRECTORY.glob("[!_.]*.py"))
    return {path.stem.replace("_", "-"): path for path in paths}


def get_source_path(architecture: str) -> Path:
    shipped = PACKAGE / "models" / f"{architecture.replace('-', '_')}.py"
    return list_user_architectures().get(architecture, shipped).absolute()


def import_architecture(architecture: str) -> ModuleType:
    path = get_source_path(architecture)
    if architecture in OPTIONS_CLASSES:
        return importlib.import_module(f"bigmost.models.{path.stem}")
    return _import_user_file(path)


@cache
def _import_user_file(path: Path) -> ModuleType:
    """The file may import other modules from models/ and from the project directory."""
    sys.path += [str(path.parent), str(path.parents[1])]
    spec = importlib.util.spec_from_file_location(f"{path.parent.name}.{path.stem}", path)
    assert spec and spec.loader
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def get_options_class(architecture: str) -> type[Options]:
    user_files = list_user_architectures()
    require_known("architecture", [architecture], [*OPTIONS_CLASSES, *user_files])
    if architecture not in user_files:
        return OPTIONS_CLASSES[architecture]
    if architecture in OPTIONS_CLASSES:
        raise InputError(f"{user_files[architecture]} has the name of a shipped model; rename it")
    with wrap_read_errors(
        user_files[architecture], "it should define the classes Network and NetworkOptions"
    ):
        module = import_architecture(architecture)
        if not (issubclass(module.NetworkOptions, Options) and module.Network):
            raise TypeError("NetworkOptions is not a subclass of Options")
    return module.NetworkOptions


def _parse_options(raw_value: Any) -> Any:
    if not isinstance(raw_value, dict):
        return raw_value
    return get_options_class(str(raw_value.get("architecture", ""))).model_validate(raw_value)


AnyOptions = Annotated[SerializeAsAny[Options], BeforeValidator(_parse_options)]
