"""The write-once store. An entry is a directory, whose checksums file is written last."""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from bigmost.base.errors import InputError
from bigmost.base.files import REBUILD_HINT, check_format_version, copy_file, read_json, write_json
from bigmost.base.hashing import hash_file
from bigmost.specs.paths import CHECKSUMS

FORMAT_VERSION = 1

log = logging.getLogger(__name__)


def read_key_file(path: Path) -> str | None:
    """Return the key with which the files at a documented path were made, if it is recorded."""
    return path.read_text() if path.exists() else None


def read_checksums(entry: Path) -> dict[Path, str]:
    content = read_json(entry / CHECKSUMS)
    check_format_version(entry / CHECKSUMS, content.get("format_version"), FORMAT_VERSION)
    return {entry / name: checksum for name, checksum in content["sha256"].items()}


def write_checksums(entry: Path, names: Iterable[str]) -> None:
    checksums = {name: hash_file(entry / name) for name in names}
    write_json({"format_version": FORMAT_VERSION, "sha256": checksums}, entry / CHECKSUMS)


def is_complete(entry: Path) -> bool:
    return (entry / CHECKSUMS).exists() and all(path.exists() for path in read_checksums(entry))


def verify_checksums(entry: Path) -> None:
    for path, checksum in read_checksums(entry).items():
        if hash_file(path) != checksum:
            raise InputError(f"{path} is corrupt: it does not match {CHECKSUMS}; {REBUILD_HINT}")


def invalidate_entry(entry: Path) -> None:
    """Mark `entry` as incomplete, with the entries inside it: they came from its old weights."""
    for path in entry.rglob(CHECKSUMS):
        path.unlink()


def exit_if_complete(entry: Path) -> None:
    """End a job that was forced to rerun although its result is stored."""
    if is_complete(entry):
        verify_checksums(entry)
        log.info(f"{entry} is already complete")
        sys.exit(0)
    invalidate_entry(entry)


def publish_files(stored_files: Sequence[str], targets: Sequence[str]) -> None:
    """Copy a run's files, of which the first is its weights, after verifying them."""
    for entry in dict.fromkeys(Path(path).parent for path in stored_files):
        verify_checksums(entry)
    # Predictions of test sets that the config no longer lists are from other weights.
    for path in set(Path(targets[0]).parent.glob("predictions/*.csv")) - set(map(Path, targets)):
        originals = Path(stored_files[0]).parents[1].glob(f"*/predictions/*/{path.name}")
        if hash_file(path) in map(hash_file, originals):
            path.unlink()
    for source, target in zip(stored_files, targets, strict=True):
        copy_file(source, target)
