"""Check and identify users' image files before any job starts."""

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bigmost.base.errors import InputError
from bigmost.base.hashing import cache_by_files
from bigmost.vision.archives import iterate_members
from bigmost.vision.image_files import hash_pixels

IMAGE_SUFFIXES = "png|bmp|jpe?g|gif|tiff?|webp"


def hash_images(paths: Sequence[Path]) -> list[str]:
    def compute_digests() -> list[str]:
        with ThreadPoolExecutor() as executor:
            return list(executor.map(hash_pixels, paths))

    return cache_by_files("pixels", paths, compute_digests)


def list_numbered_images(source: Path, prefix: str = "") -> list[str]:
    """Return the names such as `<prefix>7.png` in a directory or tar archive."""
    if source.is_dir():
        names = [path.name for path in source.iterdir()]
    else:
        names = cache_by_files("members", [source], lambda: [n for n, _ in iterate_members(source)])
    pattern = re.compile(rf"{prefix}\d+\.({IMAGE_SUFFIXES})", re.IGNORECASE)
    return sorted(filter(pattern.fullmatch, names))


def check_image_names(source: Path, actual: Sequence[str], expected: Sequence[str]) -> None:
    """Raise unless `source` has exactly one image for each labelled scene."""
    counts = f"{source} has {len(actual):,} images for {len(expected):,} labelled scenes"
    if missing := Counter(expected) - Counter(actual):
        raise InputError(f"{counts}, and {next(iter(missing))} is missing; restore it")
    if extra := Counter(actual) - Counter(expected):
        raise InputError(f"{counts}; remove the extra ones, such as {next(iter(extra))}")
