"""Read config files, merge them over their preset, and format validation errors."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bigmost.base.errors import InputError, build_unknown_name_error
from bigmost.base.files import StrPath
from bigmost.config.common import PRESETS, CommonConfig
from bigmost.config.dotted_keys import expand_dotted_keys
from bigmost.config.fields import merge_mappings, require_known
from bigmost.config.yaml_text import read_yaml
from bigmost.locations import SHIPPED


def merge_layers(
    config_class: type[CommonConfig], files: Iterable[StrPath], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Later files take precedence over earlier ones, and `overrides` over all files."""
    layers = [*map(read_yaml, files), dict(overrides)]
    layers = [expand_dotted_keys(layer, config_class) for layer in layers]
    preset = str(reduce(merge_mappings, layers).get("preset") or "compact")
    require_known("preset", [preset], PRESETS)
    defaults = [expand_dotted_keys(_read_preset(name), config_class) for name in PRESETS[preset]]
    settings = reduce(merge_mappings, defaults + layers)
    return settings | {"preset": preset, "experiment": settings.get("experiment") or preset}


def _read_preset(name: str) -> dict[str, Any]:
    path = SHIPPED / f"config/presets/{name}.yaml"
    return _read_yaml_once(path, path.stat().st_ctime_ns)


@cache
def _read_yaml_once(path: Path, ctime: int) -> dict[str, Any]:
    """`ctime` is part of the cache's key, so that an edited file is read again."""
    return read_yaml(path)


def parse_config[T: CommonConfig](config_class: type[T], settings: Mapping[str, Any]) -> T:
    try:
        return config_class.model_validate(settings)
    except ValidationError as error:
        raise InputError(_format_validation_error(error.errors()[0])) from None


def _format_validation_error(error: Any) -> str:
    key = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "literal_error":
        problem = str(
            build_unknown_name_error("value", error["input"], re.findall("'(.*?)'", error["msg"]))
        )
    elif error["type"] == "missing":
        problem = "this key needs a value"
    else:
        message = re.sub(r"or instance of \w+", "", error["msg"]).strip()
        problem = f"got {error['input']!r}, but {message[0].lower()}{message[1:]}"
    return f"config key {key}: {problem}" if key else f"config: {problem}"
