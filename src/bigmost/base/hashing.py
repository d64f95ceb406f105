"""Digests of JSON values and of files."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from bigmost.base.files import StrPath, read_json, wrap_read_errors, write_json

CACHE_DIRECTORY = Path(".snakemake/bigmost-cache")

_cached_values: dict[str, Any] = {}


def hash_json(value: object, length: int = 10) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def hash_file(path: StrPath) -> str:
    with wrap_read_errors(path, "name a file"), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_by_files[T](name: str, files: Iterable[Path], compute: Callable[[], T]) -> T:
    """Return the JSON value that `compute` derives from `files`, until one of them changes."""
    # Every write changes ctime, even if it restores mtime.
    stats = [(str(file), file.stat()) for file in files]
    identities = [(path, s.st_ino, s.st_size, s.st_ctime_ns) for path, s in stats]
    return cache_value([name, identities], compute)


def cache_value[T](inputs: object, compute: Callable[[], T]) -> T:
    """Return the JSON value that `compute` derives from `inputs`, which are JSON values too."""
    if (key := hash_json(inputs, length=20)) not in _cached_values:
        path = CACHE_DIRECTORY / key
        _cached_values[key] = read_json(path) if path.is_file() else compute()
        if CACHE_DIRECTORY.parent.is_dir() and not path.is_file():
            # Other processes may be writing the same entry.
            private_path = path.with_suffix(f".{uuid4().hex}")
            with suppress(OSError):  # the project may be read-only
                write_json(_cached_values[key], private_path)
                private_path.replace(path)
    return _cached_values[key]
