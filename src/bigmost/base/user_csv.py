"""Parse users' CSV files. This runs while the DAG is built, so it does not import pandas."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, wrap_read_errors

SEPARATORS = ",;\t"
BOOLEANS = dict.fromkeys(["yes", "y", "true", "1", "1.0"], True)
BOOLEANS |= dict.fromkeys(["no", "n", "false", "0", "0.0"], False)
FORMULA_PREFIXES = tuple("=+-@")

csv.field_size_limit(2**31 - 1)  # a cell may hold a model's whole response


@dataclass(frozen=True)
class Row:
    path: StrPath
    line: int
    cells: dict[str, str]

    def build_error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {message}")

    def get_text(self, column: str) -> str:
        return " ".join(self.get_exact_text(column).split())

    def get_exact_text(self, column: str) -> str:
        """Keep the whitespace inside the cell, as a file name needs."""
        if not (text := self.cells[column]):
            raise self.build_error(f"'{column}' is empty")
        if text.startswith(FORMULA_PREFIXES):
            raise self.build_error(
                f"a spreadsheet would run '{text}' as a formula; start it with a word"
            )
        return text

    def parse_boolean(self, column: str) -> bool:
        if (value := BOOLEANS.get(self.cells[column].lower().rstrip("."))) is None:
            raise self.build_error(f"'{column}' is '{self.cells[column]}'; write yes or no")
        return value

    def parse_value(self, column: str, kind: type) -> Any:
        """Parse the cell as a str, bool, int or float."""
        if kind is bool:
            return self.parse_boolean(column)
        text = self.get_text(column)
        if kind is str:
            return text
        with suppress(ValueError, OverflowError):
            if kind(number := float(text.replace(",", "."))) == number:
                return kind(number)
        raise self.build_error(f"'{column}' is '{text}'; write a {'whole ' * (kind is int)}number")

    def parse_probability(self, column: str) -> float:
        text = self.cells[column].replace(",", ".")
        try:
            value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            value = -1
        if not 0 <= value <= 1:
            raise self.build_error(
                f"'{column}' is '{self.cells[column]}'; write a number from 0 to 1"
            )
        return value


def read_rows(source: Any, required: Sequence[str], *alternatives: Sequence[str]) -> list[Row]:
    """Return the rows under the first line that names the required columns, or an alternative.

    `source` is a path, or a DataFrame, which is read as the CSV file that it would save.
    """
    path, is_path = describe_source(source), isinstance(source, str | PathLike)
    with wrap_read_errors(path, "it should be a CSV file saved as UTF-8"):
        text = Path(path).read_text(encoding="utf-8-sig") if is_path else source.to_csv()
        for number, line in enumerate(io.StringIO(text), start=1):
            for separator in SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                names = [cell.strip().lower() for cell in cells]
                if any(set(each) <= set(names) for each in (required, *alternatives)):
                    if rows := list(_parse_rows(path, text, separator, number, names)):
                        return rows
                    raise InputError(f"{path} has no rows under its header")
    raise InputError(f"{path} needs a header with these columns: {', '.join(required)}")


def describe_source(source: Any) -> str:
    return str(source) if isinstance(source, str | PathLike) else "the DataFrame"


def read_json_lines(path: StrPath) -> list[Row]:
    """Return each line's object as a row of text. A key that a line lacks is an empty cell."""
    with wrap_read_errors(path, "it should be a JSON Lines file saved as UTF-8"):
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    records = {}
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                records[number] = {key.strip().lower(): v for key, v in json.loads(line).items()}
        except ValueError, AttributeError:
            raise InputError(f"{path}, line {number}: it is not one JSON object") from None
    if not records:
        raise InputError(f"{path} is empty")
    names = {name for record in records.values() for name in record}
    return [
        Row(
            path,
            number,
            {n: "" if record.get(n) is None else str(record[n]).strip() for n in names},
        )
        for number, record in records.items()
    ]


def _parse_rows(
    path: StrPath, text: str, separator: str, header: int, names: list[str]
) -> Iterator[Row]:
    if duplicates := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path} has two columns named '{duplicates[0]}'; remove one")
    lines = io.StringIO(text).readlines()[header:]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = header + 1
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        padded = cells + [""] * len(names)
        row = Row(path, line, dict(zip(names, padded, strict=False)))
        line = header + reader.line_num + 1  # a quoted cell may span lines
        if any(cells[len(names) :]):
            raise row.build_error(
                f"it has too many cells; put quotes around any that holds '{separator}'"
            )
        if any(cells):
            yield row
