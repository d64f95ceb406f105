"""Select the stimuli that other systems are asked about."""

import numpy as np
import pandas as pd

from bigmost.scenes.export import select_balanced
from bigmost.studies.most.cues import CUE_COLUMNS
from bigmost.studies.positive_controls import add_positive_controls

CLASS_COLUMNS = ["quantifier", "answer", "contrast", "area_says"]


def select_items(examples: pd.DataFrame, item_count: int) -> pd.DataFrame:
    return pd.concat(
        select_balanced(test_set, CLASS_COLUMNS, ["fewer", "more"], item_count)
        for _, test_set in examples.groupby("test_set", sort=False)
    )


def list_questions(scenes: np.ndarray, examples: pd.DataFrame, item_count: int) -> pd.DataFrame:
    return add_positive_controls(scenes, select_items(examples, item_count))


def list_export_items(
    scenes: list[np.ndarray], examples: list[pd.DataFrame], item_count: int
) -> list[pd.DataFrame]:
    return [select_items(examples[0], item_count).drop(columns=list(CUE_COLUMNS.values()))]
