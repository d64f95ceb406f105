"""Atomic writes, and read errors that name the file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bigmost.base.errors import InputError

StrPath = str | os.PathLike[str]


REBUILD_HINT = "delete it and run the same command again"


@contextmanager
def write_atomically(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that is renamed to `path` if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target.with_name(f".partial-{target.name}")
    try:
        yield temporary_path
        with temporary_path.open("rb+") as written:
            os.fsync(written.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def wrap_read_errors(path: StrPath, hint: str = REBUILD_HINT) -> Iterator[None]:
    """Convert any exception into an InputError that names `path` and ends with `hint`."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except (PermissionError, ImportError) as error:  # the file itself is not at fault
        raise InputError(f"cannot read {path} ({type(error).__name__}: {error})") from error
    except Exception as error:
        raise InputError(f"cannot read {path} ({type(error).__name__}: {error}); {hint}") from error


def read_json(path: StrPath, hint: str = REBUILD_HINT) -> Any:
    with wrap_read_errors(path, hint):
        return json.loads(Path(path).read_bytes())


def write_text(text: str, path: StrPath) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def write_json(content: object, path: StrPath) -> None:
    write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", path)


def copy_file(source: StrPath, target: StrPath) -> None:
    with write_atomically(target) as temporary_path:
        Path(source).copy(temporary_path)


def check_format_version(path: StrPath, actual: object, expected: int) -> None:
    if actual != expected:
        raise InputError(f"{path} has format version {actual}, but this bigmost reads {expected}")
