"""Select the test items to export, with the columns that scoring needs."""

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.scenes.export import RULE_SUFFIX
from bigmost.studies.size.questions import select_items
from bigmost.studies.size.rules import add_rule_results, list_rules


def list_export_items(
    scenes: list[np.ndarray],
    examples: list[pd.DataFrame],
    test_sets: list[str],
    item_count: int,
    k_mean: float,
) -> list[pd.DataFrame]:
    pools = zip(test_sets, scenes, examples, strict=True)
    return [select_export_items(*pool, item_count, k_mean) for pool in pools]


def select_export_items(
    name: str, scenes: np.ndarray, examples: pd.DataFrame, count: int, k_mean: float
) -> pd.DataFrame:
    if not len(scenes):
        raise InputError(f"the test set '{name}' has no scene records, so it cannot be rendered")
    rule_results = add_rule_results(examples.assign(test_set=name), {name: scenes}, k_mean)
    names = {rule: rule + RULE_SUFFIX for rule in list_rules(rule_results)}
    items = select_items(rule_results.rename(columns=names), name, count)
    return items.drop(columns=["swapped_sentence", "no_adjective_sentence"], errors="ignore")
