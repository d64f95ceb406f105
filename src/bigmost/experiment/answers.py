"""Put every system's answers in the form of a trained model's predictions."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.predictions import NO_SETTING
from bigmost.analysis.results import Outputs, Results
from bigmost.base.errors import InputError
from bigmost.base.files import read_json
from bigmost.base.tabular import read_csv
from bigmost.experiment.config import STUDIES
from bigmost.scenes.export import build_item_names, compute_item_ids
from bigmost.specs import paths, store
from bigmost.systems.imported import match_answers

ITEM_KEY = ["test_set", "item"]


def collect_answers(
    results: Results,
    study: str,
    tests: list[str],
    export_items: int,
    shards: dict[str, list[str]],
    files: dict[str, str],
) -> Outputs:
    """Take, by system, the directories of its `shards` or its file of answers."""
    pools = zip(tests, results.scenes, results.examples, strict=True)
    items = pd.concat(
        [_list_items(study, *pool, export_items) for pool in pools], ignore_index=True
    )
    tables, records = [], {}
    for name, directories in shards.items():
        answers, records[name] = _read_shards(name, [*map(Path, directories)])
        tables.append(join_items(name, answers, items.assign(is_expected=False)))
    for name, file in files.items():
        path = Path(file)
        if path.is_dir():
            answers = pd.DataFrame(STUDIES[study].read_released_answers(path))
            expected = items["test_set"].isin(answers["test_set"])
        else:
            answers = match_answers(path, items)
            expected = items["is_expected"]
        tables.append(join_items(name, answers, items.assign(is_expected=expected)))
    return {
        "answers.csv": pd.concat(tables, ignore_index=True),
        "models.json": json.dumps(records, indent=2, ensure_ascii=False) + "\n",
    }


def _list_items(
    study: str, test: str, scenes: np.ndarray, examples: pd.DataFrame, export_items: int
) -> pd.DataFrame:
    """Return all of a pool's items. A file `is_expected` to answer those that are exported."""
    items, exported = (
        STUDIES[study].select_items(examples, test, count) for count in (sys.maxsize, export_items)
    )
    is_exported = build_item_names(items).isin(build_item_names(exported)) & bool(len(scenes))
    return items.assign(id=compute_item_ids(scenes, items), test=test, is_expected=is_exported)


def _read_shards(name: str, directories: list[Path]) -> tuple[pd.DataFrame, dict[str, Any]]:
    for directory in directories:
        store.verify_checksums(directory)
    records = [read_json(directory / paths.SHARD_RECORD) for directory in directories]
    if len(commits := {str(record["commit"]) for record in records}) > 1:
        raise InputError(
            f"the answers of '{name}' are from the commits {' and '.join(sorted(commits))}; set "
            "its 'revision' to one of them"
        )
    answers = pd.concat(read_csv(directory / paths.SHARD_ANSWERS) for directory in directories)
    return answers.drop(columns="scene").rename(columns={"prompt": "respondent"}), records[0]


def join_items(system: str, answers: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """Add the items' columns, and an unanswered row for each expected item that has no row.

    Each respondent or prompt counts as a seed. A probability of exactly 0.5 is an abstention.
    """
    probability = answers["probability"].mask(answers["probability"] == 0.5)
    answers = answers.assign(
        probability=probability,
        abstained=probability.isna(),
        seed=pd.factorize(answers["respondent"])[0],
    )
    attributes = [name for name in items if name not in answers and name != "is_expected"]
    rows = answers.merge(items[[*ITEM_KEY, *attributes]], on=ITEM_KEY)
    is_missing = items["is_expected"] & ~build_item_names(items).isin(build_item_names(rows))
    missing = items[is_missing].drop(columns="is_expected").assign(seed=0, abstained=False)
    rows = pd.concat([rows, missing], ignore_index=True).assign(model=system, setting=NO_SETTING)
    return rows if "kind" in rows else rows.assign(kind="test")
