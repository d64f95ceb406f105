"""The input files of a rule that computes tables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.predictions import drop_control_answers, read_predictions, read_records
from bigmost.base.tabular import read_parquet
from bigmost.scenes.records import read_scenes

Tables = Mapping[str, pd.DataFrame]
type Outputs = dict[str, pd.DataFrame | str]
"""By file name, a table to save as CSV, or a file's text."""


class Results:
    """Reads the named input of the same name, when an attribute is first used."""

    def __init__(self, files: Any) -> None:
        self.files = files

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The test answers of the trained models, and of the systems."""
        paths = [*self.files.predictions, *self.files.get("answers", [])]
        return drop_control_answers(read_predictions(paths))

    @cached_property
    def answers(self) -> pd.DataFrame | None:
        """The systems' answers, with those to the positive controls."""
        return read_predictions(self.files.answers) if self.files.answers else None

    @cached_property
    def examples(self) -> list[pd.DataFrame]:
        return [read_parquet(path) for path in self.files.examples]

    @cached_property
    def records(self) -> pd.DataFrame:
        return read_records(self.files.records)

    @cached_property
    def scenes(self) -> list[np.ndarray]:
        return [read_scenes(path) for path in self.files.scenes]

    @cached_property
    def states(self) -> pd.DataFrame | None:
        return read_parquet(self.files.states) if self.files.states else None
