"""Summaries of each stage's output, and the files that pin them.

After a deliberate change of output, `make golden` rewrites those files.
"""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd


def load_expected(name, actual):
    """Return the pinned values of `name`. With BIGMOST_UPDATE_GOLDEN, pin `actual` first."""
    path = Path(__file__).with_name(f"{name}.json")
    if os.environ.get("BIGMOST_UPDATE_GOLDEN"):
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in actual.items()]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return json.loads(path.read_text())


def round_values(values):
    return [float(f"{value:.6g}") for value in values]


def list_files(directory, pattern="**/*"):
    """Return the files by relative path, without logs, benchmarks and hidden files."""
    paths = {path.relative_to(directory): path for path in sorted(directory.glob(pattern))}
    return {
        str(name): path
        for name, path in paths.items()
        if path.is_file()
        and not any(part in ("logs", "benchmarks") or part[0] == "." for part in name.parts)
    }


def summarise_parquet(path):
    """Return a hash of the discrete columns, and the mean square of each other column.

    The last bits of the floats depend on the processor.
    """
    table = pd.read_parquet(path)
    floats = table.select_dtypes("floating")
    discrete = table.drop(columns=list(floats)).to_csv(index=False)
    return [hashlib.sha256(discrete.encode()).hexdigest()[:16], *round_values((floats**2).mean())]


def summarise_array(path):
    """Return the shape and dtype, and two means. The second depends on the order of the values."""
    values = np.load(path)
    weights = np.random.default_rng(0).random(values.shape)
    return [
        f"{values.dtype}{values.shape}",
        *round_values([values.mean(dtype=float), (values * weights).mean()]),
    ]
