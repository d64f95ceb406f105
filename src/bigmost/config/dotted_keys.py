"""Nest dotted keys such as `size.training.epochs: 3`, and parse nulls."""

from difflib import get_close_matches
from functools import reduce
from typing import Any, get_args, get_origin

from bigmost.base.errors import InputError

NULLS = ("", "~", "null", "Null", "NULL")
TYPO_SIMILARITY = 0.8


def expand_dotted_keys(value: Any, schema: Any) -> Any:
    """`schema` is the type of `value`. It tells a dot within a name from one between keys."""
    if not isinstance(value, dict):
        return None if value in NULLS else value
    parts = [_nest_key(str(key), each, schema) for key, each in value.items()]
    return reduce(_merge_disjoint, [{}, *parts])


def _nest_key(key: str, value: Any, schema: Any) -> dict[str, Any]:
    parts, end = key.split("."), 1
    if get_origin(schema) is dict:
        # A name, such as film.v2, extends to the first part that is a key, or a typo of one.
        child = get_args(schema)[1]
        keys = [*_get_fields(child), "like"] if _get_fields(child) else []
        while end < len(parts) and not get_close_matches(parts[end], keys, 1, TYPO_SIMILARITY):
            end += 1
    else:
        child = _get_fields(schema).get(parts[0])
    name, rest = ".".join(parts[:end]), parts[end:]
    return {name: expand_dotted_keys({".".join(rest): value} if rest else value, child)}


def _get_fields(schema: Any) -> dict[str, Any]:
    return {name: field.annotation for name, field in getattr(schema, "model_fields", {}).items()}


def _merge_disjoint(left: dict[str, Any], right: dict[str, Any]) -> dict[str, Any]:
    for key, value in right.items():
        if key in left and not (isinstance(left[key], dict) and isinstance(value, dict)):
            raise InputError(f"the key '{key}' is given twice")
        left[key] = _merge_disjoint(left[key], value) if key in left else value
    return left
