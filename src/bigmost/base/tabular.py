"""Table I/O: Parquet for intermediate data, CSV for results."""

import pandas as pd

from bigmost.base.files import (
    REBUILD_HINT,
    StrPath,
    check_format_version,
    wrap_read_errors,
    write_atomically,
)

FORMAT_VERSION = 1

# Names such as "16" or "NA" must stay text.
NAME_COLUMNS = dict.fromkeys(["model", "setting", "test_set", "training_set", "sentence"], str)
NAME_COLUMNS |= dict.fromkeys(["system", "respondent", "prompt", "test"], str)


def write_parquet(table: pd.DataFrame, path: StrPath, **metadata: str) -> None:
    stamped = table.copy(deep=False)
    stamped.attrs |= {"format_version": FORMAT_VERSION, **metadata}
    with write_atomically(path) as temporary_path:
        stamped.to_parquet(temporary_path, index=False)


def read_parquet(path: StrPath) -> pd.DataFrame:
    with wrap_read_errors(path):
        table = pd.read_parquet(path)
    check_format_version(path, table.attrs.pop("format_version", None), FORMAT_VERSION)
    return table


def write_csv(table: pd.DataFrame, path: StrPath) -> None:
    with write_atomically(path) as temporary_path:
        table.to_csv(temporary_path, index=False, float_format="%.6g")


def read_csv(path: StrPath, hint: str = REBUILD_HINT) -> pd.DataFrame:
    with wrap_read_errors(path, hint):
        return pd.read_csv(path, dtype=NAME_COLUMNS, keep_default_na=False, na_values=[""])
