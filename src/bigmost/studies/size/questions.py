"""Select the items that other systems are asked."""

import numpy as np
import pandas as pd

from bigmost.scenes.export import select_balanced
from bigmost.studies.positive_controls import add_positive_controls
from bigmost.studies.size.sentences import swap_adjectives
from bigmost.studies.size.world import PROBED_TESTS

CLASS_COLUMNS = ["shape", "colour", "adjective", "answer"]


def select_items(examples: pd.DataFrame, test: str, item_count: int) -> pd.DataFrame:
    """Select items balanced by class. For a probed test, add their adjective swaps."""
    items = select_balanced(examples.assign(test_set=test), CLASS_COLUMNS, [], item_count)
    swapped = swap_adjectives(items).assign(test_set=f"{test}-swapped")
    return pd.concat([items, swapped] if test in PROBED_TESTS else [items], ignore_index=True)


def list_questions(
    scenes: np.ndarray, examples: pd.DataFrame, test: str, item_count: int
) -> pd.DataFrame:
    return add_positive_controls(scenes, select_items(examples, test, item_count))
