"""The parts of a dataset audit that all studies share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.estimates import estimate_accuracy
from bigmost.scenes.records import is_occupied


@dataclass(frozen=True)
class Dataset:
    study: str
    path: Path
    scenes: np.ndarray
    """Empty if the data has no scene records."""
    examples: pd.DataFrame
    identities: Mapping[str, Collection[object]] | None = None
    """By kind, one value for each scene. None if it reuses another split's scenes by design."""


def identify_scenes(scenes: np.ndarray) -> dict[str, list[object]]:
    pairs = zip(scenes, is_occupied(scenes), strict=True)
    return (
        {"objects": [scene[occupied].tobytes() for scene, occupied in pairs]} if len(scenes) else {}
    )


def summarise_rules(results: Mapping[str, Any]) -> dict[str, Any]:
    """Take, by rule, whether it answers each item correctly."""
    estimates = {rule: estimate_accuracy(np.array([each], float)) for rule, each in results.items()}
    return {
        "rules": {rule: each.mean for rule, each in estimates.items()},
        "rule_intervals": {
            rule: {"low": each.low, "high": each.high, "items": each.items}
            for rule, each in estimates.items()
        },
    }


def start_audit(examples: pd.DataFrame, class_columns: list[str]) -> dict[str, Any]:
    """Return the class counts, with no labels checked and no rules scored yet."""
    sizes = examples.groupby([*class_columns, "answer"]).size()
    return {
        "classes": len(sizes),
        "smallest_class": int(sizes.min()),
        "largest_class": int(sizes.max()),
        "wrong_labels": None,
        **summarise_rules({}),
    }


def list_items(examples: pd.DataFrame, scene_column: str, *columns: str) -> list[dict[str, Any]]:
    items = examples[["item", scene_column, "sentence", "answer", *columns]]
    return items.rename(columns={scene_column: "scene"}).to_dict("records")
