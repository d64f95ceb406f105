"""Select one split of a pool whose examples have the column `split`."""

lazy import pandas as pd

from bigmost.specs.data import PoolSpec, VariantSpec
from bigmost.specs.runs import SplitSpec

SELECT_SPLIT = "bigmost.studies.splits:select_split"


def specify_split(pool: PoolSpec, split: str, **seeds: int) -> SplitSpec:
    return SplitSpec(pool, VariantSpec(split, SELECT_SPLIT, {"split": split}, pool), seeds)


def select_split(examples: pd.DataFrame, split: str) -> pd.DataFrame:
    return examples[examples["split"] == split].drop(columns="split")
