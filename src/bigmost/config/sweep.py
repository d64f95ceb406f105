"""Expand a sweep into one config for each combination of its values."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from bigmost.base.errors import InputError
from bigmost.config.common import CommonConfig
from bigmost.config.dotted_keys import expand_dotted_keys
from bigmost.config.fields import merge_mappings
from bigmost.config.load import parse_config

MAX_COMBINATIONS = 256


def expand_sweep[T: CommonConfig](
    config_class: type[T], settings: Mapping[str, Any], sweep: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[dict[str, str], T]]:
    """Yield each combination's values as text, and `settings` with those values."""
    for key, values in sweep.items():
        if len({*map(format_value, values)}) < len(values):
            raise InputError(f"a sweep lists a value of {key} twice; list each once")
    if (count := math.prod(map(len, sweep.values()))) > MAX_COMBINATIONS:
        raise InputError(f"a sweep has {count:,} combinations, and the limit is {MAX_COMBINATIONS}")
    for combination in product(*sweep.values()) if sweep else ():
        changes = dict(zip(sweep, combination, strict=True))
        labels = {key: format_value(value) for key, value in changes.items()}
        try:
            changed = merge_mappings(settings, expand_dotted_keys(changes, config_class))
            yield labels, parse_config(config_class, changed)
        except InputError as error:
            where = ", ".join(f"{key}: {value}" for key, value in labels.items())
            raise InputError(f"sweep, at {where}: {error}") from None


def format_value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace('"', "")
