"""Score another system's predictions on exported test items, as our own models are scored."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bigmost.analysis.predictions import add_correctness
from bigmost.base.errors import InputError
from bigmost.base.tabular import write_csv
from bigmost.base.user_csv import describe_source, read_rows
from bigmost.config.fields import require_known
from bigmost.experiment.answers import join_items
from bigmost.experiment.config import STUDIES
from bigmost.scenes.export import RULE_SUFFIX
from bigmost.specs.paths import KEYS
from bigmost.systems.imported import TableSource, match_answers

ITEM_COLUMNS = {"id": str, "test_set": str, "item": int, "sentence": str, "answer": bool}
LABEL_COLUMNS = ["model", "setting", "training_set"]


def score_answers(
    items: TableSource, answers: TableSource, test_sets: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    """Score answers to exported items. Each is a file or a DataFrame. Return tables by name."""
    study, known = _read_items(items)
    require_known("test set", test_sets, known["test_set"].unique())
    matched = match_answers(answers, known)
    if test_sets:
        known, matched = (each[each["test_set"].isin(test_sets)] for each in (known, matched))
    predictions = add_correctness(join_items("system", matched, known.assign(is_expected=True)))
    if not predictions["answered"].any():
        raise InputError(
            f"{describe_source(answers)} has no yes or no for these items, and "
            f"{predictions['abstained'].sum():,} abstentions"
        )
    tables = STUDIES[study].score_answers(predictions)
    return {
        name: table.drop(columns=LABEL_COLUMNS, errors="ignore").rename(
            columns={"n_seeds": "respondents"}
        )
        for name, table in tables.items()
        if len(table)
    }


def _read_items(source: TableSource) -> tuple[str, pd.DataFrame]:
    """Return the name of the study, and the columns that it scores by."""
    rows = [
        replace(row, cells={n.removesuffix(RULE_SUFFIX): text for n, text in row.cells.items()})
        for row in read_rows(source, ["test_set"])
    ]
    cells = rows[0].cells
    # Exports of 0.4.0 have no column `study`.
    study = cells.get("study") or ("most" if "layout" in cells else "size")
    columns = {**ITEM_COLUMNS, **STUDIES[study].scored_columns} if study in STUDIES else None
    if not (columns and columns.keys() <= cells.keys()):
        raise InputError(f"{rows[0].path} is not a stimuli.csv as the target `stimuli` writes it")
    items = [{name: row.parse_value(name, kind) for name, kind in columns.items()} for row in rows]
    return study, pd.DataFrame(items)


def write_scores(tables: dict[str, pd.DataFrame], directory: Path) -> None:
    """Save each table, replacing only earlier tables with the same columns."""
    experiment = directory.resolve().parent
    is_experiment = (experiment / "config.yaml").exists() or (experiment / KEYS).exists()
    if is_experiment and directory.resolve().name in STUDIES:
        raise InputError(f"--out would overwrite the workflow's tables; use {directory}/scores")
    paths = {directory / f"{name}.csv": table for name, table in tables.items()}
    for path, table in paths.items():
        if path.exists() and path.read_bytes().splitlines()[:1] != [",".join(table).encode()]:
            raise InputError(f"--out would overwrite {path}; choose another directory")
    for path, table in paths.items():
        write_csv(table, path)
