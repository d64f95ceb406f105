"""Per-item predictions, from which every table and figure is computed."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.files import REBUILD_HINT, StrPath, read_json
from bigmost.base.tabular import read_csv

RUN_COLUMNS = ["model", "setting", "seed"]
CELL_COLUMNS = ["model", "setting", "test_set"]
NO_SETTING = "none"
"""The setting of a system or a rule, which is not trained here."""


def read_predictions(paths: Iterable[StrPath]) -> pd.DataFrame:
    tables = {path: read_csv(path) for path in paths}
    for path, table in tables.items():
        if "seed" not in table or table["seed"].isna().any():
            raise InputError(f"{path} is truncated; {REBUILD_HINT}")
    filled = [table for table in tables.values() if len(table)]
    return add_correctness(pd.concat(filled or tables.values(), ignore_index=True))


def add_correctness(predictions: pd.DataFrame) -> pd.DataFrame:
    """Add whether each row is `answered` or `abstained`, `says_yes`, and is `correct`."""
    says_yes = predictions["probability"] > 0.5
    return predictions.assign(
        answered=predictions["probability"].notna(),
        abstained=predictions["abstained"].eq(True) if "abstained" in predictions else False,
        says_yes=says_yes,
        correct=says_yes == predictions["answer"],
    )


def drop_control_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """Drop systems' answers to the positive controls. Trained models' rows have no `kind`."""
    return answers[answers["kind"].fillna("test") == "test"] if "kind" in answers else answers


def read_records(paths: Iterable[StrPath]) -> pd.DataFrame:
    """Return one row for each run.json."""
    return pd.DataFrame([read_json(path) for path in paths])


def select_best_runs(records: pd.DataFrame) -> pd.DataFrame:
    """Return each setting's run with the best validation accuracy."""
    return records.loc[records.groupby("setting", sort=False)["validation_accuracy"].idxmax()]


def build_score_matrix(predictions: pd.DataFrame, value: str = "correct") -> np.ndarray:
    """Return `value` with axes (seed, item): NaN if unanswered, and averaged if repeated."""
    return _arrange_scores(_encode_rows(predictions, value), slice(None), None)


def iterate_score_matrices(
    predictions: pd.DataFrame,
    by: list[str],
    value: str = "correct",
    shared_axis: Literal["seed", "item"] | None = None,
) -> Iterator[tuple[tuple[Any, ...], np.ndarray]]:
    """Yield the key and the score matrix of each group, in order of first appearance.

    Along `shared_axis`, all matrices have the same entries.
    """
    columns = _encode_rows(predictions, value)
    groups = predictions.groupby(by, sort=False).indices
    for key, rows in sorted(groups.items(), key=lambda group: group[1][0]):
        yield key if isinstance(key, tuple) else (key,), _arrange_scores(columns, rows, shared_axis)


def _encode_rows(predictions: pd.DataFrame, value: str) -> dict[str, np.ndarray]:
    return {
        "seed": pd.factorize(predictions["seed"], sort=True)[0],
        "item": predictions.groupby(["test_set", "item"]).ngroup().to_numpy(),
        "value": predictions[value].to_numpy(float),
        "weight": np.broadcast_to(predictions.get("answered", True), len(predictions)).astype(
            float
        ),
    }


def _arrange_scores(
    columns: dict[str, np.ndarray], rows: Any, shared_axis: str | None
) -> np.ndarray:
    indices, shape = [], []
    for axis in ("seed", "item"):
        codes = columns[axis][rows]
        indices.append(codes if axis == shared_axis else np.unique(codes, return_inverse=True)[1])
        shape.append((columns[axis] if axis == shared_axis else indices[-1]).max() + 1)
    index, weight = np.ravel_multi_index(indices, shape), columns["weight"][rows]
    totals, counts = (
        np.bincount(index, each, np.prod(shape))
        for each in (weight * columns["value"][rows], weight)
    )
    return (totals / np.where(counts, counts, np.nan)).reshape(shape)
