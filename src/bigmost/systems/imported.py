"""Read a file of answers, and match it with the exported items."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

lazy import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath
from bigmost.base.user_csv import Row, describe_source, read_json_lines, read_rows
from bigmost.systems.replies import parse_reply

MAX_LISTED_IDS = 3
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PREDICTION_COLUMNS = ["test_set", "item", "sentence", "answer", "probability", "seed"]
"""Those of our own prediction files, which have no ids."""
MISSING_VALUES = ("", "na", "nan", "n/a", "null", "none")

type TableSource = StrPath | pd.DataFrame


def read_answers(source: TableSource) -> list[dict[str, Any]]:
    """Return each row's `respondent` and `probability`, which is None for an abstention."""
    path = describe_source(source)
    is_json = path.lower().endswith(JSON_SUFFIXES)
    rows = read_json_lines(path) if is_json else read_rows(source, ["id"], PREDICTION_COLUMNS)
    names = rows[0].cells.keys()
    columns = {"prediction", "probability"} & names or {"response"} & names
    if len(columns) != 1 or not ("id" in names or set(PREDICTION_COLUMNS) <= names):
        raise InputError(
            f"{path} needs one column of answers, 'prediction' or 'probability', beside 'id'"
        )
    (column,) = columns
    answers = [_identify_row(row) | {"probability": _parse_answer(row, column)} for row in rows]
    if "id" in names and "respondent" not in names:
        counts = Counter((each["id"], each["respondent"]) for each in answers)
        if repeated := [item_id for (item_id, _), count in counts.items() if count > 1]:
            raise InputError(
                f"{path} has {_describe_ids(repeated)} more than once; add a column 'respondent' "
                "or 'prompt' that says who gave each answer"
            )
    return answers


def _identify_row(row: Row) -> dict[str, Any]:
    if "id" not in row.cells:
        kinds = {"test_set": str, "item": int, "sentence": str, "answer": bool}
        item = {name: row.parse_value(name, kind) for name, kind in kinds.items()}
        return item | {"respondent": f"seed {row.cells['seed']}"}
    names = [row.get_text(column) for column in ("respondent", "prompt") if column in row.cells]
    return {"id": row.get_text("id"), "respondent": unicodedata.normalize("NFC", ", ".join(names))}


def _parse_answer(row: Row, column: str) -> float | None:
    if column != "probability":
        return {True: 1.0, False: 0.0, None: None}[parse_reply(row.cells[column])]
    return None if row.cells[column].lower() in MISSING_VALUES else row.parse_probability(column)


def match_answers(source: TableSource, items: pd.DataFrame) -> pd.DataFrame:
    """Return the file's answers, each with the `test_set` and `item` that it names in `items`."""
    answers = pd.DataFrame(read_answers(source)).astype({"probability": float})
    if "id" in answers:
        matched = answers.merge(items[["id", "test_set", "item"]], how="left")
        unknown = matched.loc[matched["item"].isna(), "id"]
    else:  # It has more items than an export, and those must have the same sentences.
        known = items[["test_set", "item", "sentence", "answer", "id"]]
        matched = answers.merge(known, on=["test_set", "item"], suffixes=("_given", ""))
        differs = [matched[name] != matched[f"{name}_given"] for name in ("sentence", "answer")]
        unknown = (
            matched.loc[differs[0] | differs[1], "id"] if len(matched) else answers["test_set"]
        )
    if len(unknown):
        raise InputError(
            f"{describe_source(source)} answers {_describe_ids(unknown.unique())} that this export "
            "lacks. Ids belong to their export, so use the config or stimuli.csv that the answers "
            "were collected with"
        )
    return matched[["test_set", "item", "respondent", "probability"]].astype({"item": int})


def _describe_ids(ids: Iterable[Any]) -> str:
    ids = list(ids)
    ellipsis = ", …" * (len(ids) > MAX_LISTED_IDS)
    return f"{len(ids):,} item{'s' * (len(ids) > 1)} ({', '.join(ids[:MAX_LISTED_IDS])}{ellipsis})"
