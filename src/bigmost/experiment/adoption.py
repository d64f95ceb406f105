"""Copy published runs that the store lacks into it, before the workflow can replace them.

Those are the runs of 0.4.0, which had no store, and runs whose store entry was deleted.
"""

import sys
from pathlib import Path
from typing import Any

lazy from safetensors import SafetensorError, safe_open

from bigmost.base.files import copy_file, read_json
from bigmost.base.hashing import hash_file
from bigmost.config.recipe import parse_stored_recipe
from bigmost.specs import paths
from bigmost.specs.runs import PublishedRun, RunSpec, identify_run
from bigmost.specs.store import (
    invalidate_entry,
    is_complete,
    read_checksums,
    read_key_file,
    write_checksums,
)

COMPATIBLE_VERSIONS = ("0.4.0", "0.5.0")
"""Their run.json has no key, and their results are those of version 1 in the lock file."""
RUN_FILES = (paths.WEIGHTS, paths.RECORD)


def adopt_run(published: PublishedRun) -> None:
    directory, entry = Path(published.directory), Path(published.run.directory)
    answers = read_key_file(directory / paths.RUN_KEY)
    if answers and is_complete(Path(answers).parent.parent):
        return
    if not ((directory / paths.RECORD).exists() and _is_valid_safetensors(published.weights)):
        return
    checksum = hash_file(published.weights)
    stored = [each for each in entry.parent.glob("*") if is_complete(each)]
    if any(read_checksums(each)[each / paths.WEIGHTS] == checksum for each in stored):
        return

    record = read_json(published.record)
    key = record.get("key")
    if not key and _matches_keyless_record(published.run, record):
        key = published.run.key
    if not key or is_complete(entry.with_name(key)):
        key = f"adopted-{checksum[:10]}"
    entry = entry.with_name(key)
    invalidate_entry(entry)
    predictions = [path.name for path in directory.glob("predictions/*.csv")]
    _copy_entry(directory / "predictions", entry / "predictions" / "adopted", predictions)
    _copy_entry(directory, entry, list(RUN_FILES))
    print(f"Stored {directory} as {entry}", file=sys.stderr)


def _is_valid_safetensors(path: str) -> bool:
    try:
        with safe_open(path, "numpy"):
            return True
    except FileNotFoundError, SafetensorError:
        return False


def _matches_keyless_record(run: RunSpec, record: dict[str, Any]) -> bool:
    recipe = record["recipe"]
    return (
        record["versions"]["bigmost"] in COMPATIBLE_VERSIONS
        and not run.revisions
        and recipe["training"].get("state_rate", 1) == 1
        and recipe["network"]["architecture"] == run.recipe.network.architecture
        and run.identity
        == identify_run(
            parse_stored_recipe(recipe),
            *(record[name] for name in ("seed", "precision", "colours", "inputs")),
        )
    )


def _copy_entry(source: Path, entry: Path, names: list[str]) -> None:
    for name in names:
        copy_file(source / name, entry / name)
    write_checksums(entry, names)
