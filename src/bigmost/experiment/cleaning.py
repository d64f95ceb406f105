"""Find the files in the cache and the store that no experiment of the project uses."""

import re
from contextlib import suppress
from pathlib import Path

from bigmost.base.files import read_json
from bigmost.config.backbones import is_backbone_name
from bigmost.specs import paths
from bigmost.specs.store import read_checksums, read_key_file

CACHE_PATTERNS = (
    *(paths.HUB_MODEL, paths.SCENES, paths.EXAMPLES, paths.VARIANT),
    *(f"{stem}.{suffix}" for stem in (paths.IMAGES, paths.SHARD) for suffix in ("npy", "json")),
)
KEY_GLOB = "*-" + "[0-9a-f]" * 10
WILDCARD_GLOBS = {
    **dict.fromkeys(["pool", "variant", "encoder", "hub_model"], KEY_GLOB),
    **{"images": "[0-9]*", "shard": "[0-9]*"},
}


def list_unused_files() -> list[Path]:
    """An experiment uses the specs of its last recorded config, and all its published runs."""
    used: set[Path] = set()
    for manifest in Path(paths.RESULTS).glob(f"*/{paths.USED_PATHS}"):
        used |= set(map(Path, read_json(manifest)))
    for run in _glob_pattern(f"{paths.RESULTS}/*/{paths.PUBLISHED_RUN}"):
        if key := read_key_file(run / paths.RUN_KEY):
            answers = Path(key)
            used |= {answers / paths.CHECKSUMS, answers.parent.parent / paths.CHECKSUMS}

    cache = [path for pattern in CACHE_PATTERNS for path in _glob_pattern(pattern)]
    cache += [path for path in _glob_pattern(paths.BACKBONE) if is_backbone_name(path.stem)]
    unused = [path for path in cache if path not in used]
    patterns = paths.STORED_RUN, paths.STORED_ANSWERS, paths.STORED_SHARD
    for entry in (entry for pattern in patterns for entry in _glob_pattern(pattern)):
        if (checksums := entry / paths.CHECKSUMS) not in used:
            files = [checksums, *read_checksums(entry)] if checksums.exists() else []
            files += [entry / paths.CHECKPOINT, entry / paths.SHARD_CHECKPOINT]
            unused += filter(Path.exists, files)
    return unused


def delete_files(files: list[Path]) -> None:
    """Also remove the directories that this leaves empty."""
    for path in files:
        path.unlink()
        with suppress(OSError):
            for directory in path.parents[: -len(Path(paths.CACHE).parts)]:
                directory.rmdir()


def _glob_pattern(pattern: str) -> list[Path]:
    glob = re.sub(r"\{(\w+)\}", lambda match: WILDCARD_GLOBS.get(match[1], "*"), pattern)
    return sorted(Path().glob(glob))
