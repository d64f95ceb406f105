"""Arrays of images or features on disk: written as a stream, read through a memory map.

Each is a NumPy file with axes (image, row, column, channel), beside a JSON provenance record.
"""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bigmost.base.files import (
    StrPath,
    check_format_version,
    read_json,
    wrap_read_errors,
    write_atomically,
    write_json,
)

FORMAT_VERSION = 1


def write_array(
    chunks: Iterable[tuple[int, np.ndarray]], count: int, path: StrPath, **record: Any
) -> None:
    """Write `count` rows from `chunks` of (first row, array), with one in memory at a time."""
    written = 0
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        for start, chunk in chunks:
            chunk = np.ascontiguousarray(chunk)
            if not written:
                header = np.lib.format.header_data_from_array_1_0(chunk)
                np.lib.format.write_array_header_1_0(
                    file, header | {"shape": (count, *chunk.shape[1:])}
                )
                origin = file.tell()
            file.seek(origin + start * chunk[0].nbytes)
            file.write(chunk.data)
            written += len(chunk)
        assert written == count, f"{path} should have {count} rows, not {written}"
        write_json({"format_version": FORMAT_VERSION, **record}, Path(path).with_suffix(".json"))


class ShardedArray:
    """The rows of one or more shards, as one array."""

    def __init__(self, paths: Sequence[StrPath]) -> None:
        self.shards = []
        self.records = []
        for path in paths:
            self.records.append(read_json(Path(path).with_suffix(".json")))
            check_format_version(path, self.records[-1].get("format_version"), FORMAT_VERSION)
            with wrap_read_errors(path):
                self.shards.append(np.asarray(np.load(path, mmap_mode="r")))
        self.starts = np.cumsum([0, *map(len, self.shards)])
        self.shape: tuple[int, ...] = (int(self.starts[-1]), *self.shards[0].shape[1:])
        self.dtype = self.shards[0].dtype
        self.nbytes = math.prod(self.shape) * self.dtype.itemsize

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), *self.shape[1:]), dtype=self.dtype)
        shards = np.searchsorted(self.starts, rows, side="right") - 1
        offsets = rows - self.starts[shards]
        for index, (shard, offset) in enumerate(
            zip(shards.tolist(), offsets.tolist(), strict=True)
        ):
            result[index] = self.shards[shard][offset]
        return result
