"""Parse YAML with every scalar as text: implicit typing turns `no` into false, and 7:8 into 428."""

import re
from pathlib import Path
from typing import Any

import yaml

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, wrap_read_errors

MAX_FILE_BYTES = 250_000
MAX_VALUES = 50_000
"""Aliases count as often as they are used, since a few lines of them can expand to gigabytes."""
MERGE_KEY = "<<"


def read_yaml(path: StrPath) -> dict[str, Any]:
    with wrap_read_errors(path, "save it as UTF-8"):
        if (size := Path(path).stat().st_size) > MAX_FILE_BYTES:
            raise InputError(f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
        text = Path(path).read_text(encoding="utf-8-sig")
    # PyYAML takes no tab before a comment or at a line's end, and no space pasted from a page.
    text = re.sub(r"(?m)\t(?=[ \t]*(#|$))|\xa0", " ", text)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        content = (root and _Converter().convert_node(root)) or {}
    except yaml.YAMLError as error:
        raise build_syntax_error(path, error) from None
    except RecursionError:
        raise InputError(
            f"{path} is nested too deeply, or has an alias inside its anchor"
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold lines of 'key: value'")
    return content


def build_syntax_error(path: StrPath, error: yaml.YAMLError) -> InputError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return InputError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}")
    return InputError(f"{path}: {str(error).splitlines()[0]}")


def _build_error(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


class _Converter:
    def __init__(self) -> None:
        self.value_count = 0

    def convert_node(self, node: yaml.Node) -> Any:
        self.value_count += 1
        if self.value_count > MAX_VALUES:
            raise _build_error(node, f"the file expands past the limit of {MAX_VALUES:,} values")
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert_node(each) for each in node.value]
        return node.value

    def _convert_mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _build_error(key, "a key must be a name, not a list or a mapping")
            if key.value in mapping:
                raise _build_error(key, f"the key '{key.value}' is given twice")
            mapping[key.value] = self.convert_node(value)
        merged = mapping.pop(MERGE_KEY, [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise _build_error(node, f"'{MERGE_KEY}' takes a mapping, such as an *alias of one")
            mapping = base | mapping
        return mapping
