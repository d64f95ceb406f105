"""Read the CSV file, and divide its images between training, validation and test."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

lazy import pandas as pd

from bigmost.base.errors import InputError, build_unknown_name_error
from bigmost.base.hashing import hash_json
from bigmost.base.lexicon import tokenize_sentence
from bigmost.base.user_csv import Row, read_rows
from bigmost.config.fields import MAX_ITEMS
from bigmost.vision.inventory import hash_images

SPLITS = ("train", "validation", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {"training": "train", "val": "validation"}
SPLIT_CYCLE = ["train"] * 4 + ["validation", "test"]
MAX_SENTENCE_WORDS = 100


@dataclass(frozen=True)
class Item:
    picture: str
    sentence: str
    answer: bool
    split: str


def read_items(path: Path, seed: int, check_pixels: bool = True) -> list[Item]:
    """`check_pixels` decodes every image, to check that the file's own splits share none."""
    rows = read_rows(path, ["file", "sentence", "answer"])
    if len(rows) > MAX_ITEMS:
        raise InputError(f"{path} has {len(rows):,} rows, and the limit is {MAX_ITEMS:,}")
    items = [_parse_item(row, path.parent) for row in rows]
    if "split" not in rows[0].cells:
        items = _assign_splits(items, _find_originals(items, path.parent), seed)
    elif check_pixels:
        _check_disjoint(rows, items, _find_originals(items, path.parent))
    for split in SPLITS:
        if (count := sum(item.split == split for item in items)) < 2:
            raise InputError(
                f"{path} gives {count} {split} items, and each split needs two or more; add "
                "images whose sentences share their words, or set the column 'split'"
            )
    known = {
        word for item in items if item.split == "train" for word in tokenize_sentence(item.sentence)
    }
    for row, item in zip(rows, items, strict=True):
        if unseen := set(tokenize_sentence(item.sentence)) - known:
            raise row.build_error(f"no training sentence has the word '{min(unseen)}'")
    return items


def _parse_item(row: Row, directory: Path) -> Item:
    image, sentence = row.get_exact_text("file").replace("\\", "/"), row.get_text("sentence")
    if not (directory / image).is_file():
        raise row.build_error(f"there is no image at {directory / image}")
    if not 0 < len(tokenize_sentence(sentence)) <= MAX_SENTENCE_WORDS:
        raise row.build_error(f"a sentence must have 1 to {MAX_SENTENCE_WORDS} words")
    split = row.cells.get("split", "train").lower()
    if split not in SPLIT_NAMES:
        raise row.build_error(str(build_unknown_name_error("split", split, SPLITS)))
    return Item(Path(image).as_posix(), sentence, row.parse_boolean("answer"), SPLIT_NAMES[split])


def _find_originals(items: list[Item], directory: Path) -> dict[str, str]:
    """Return, for each file, the first file with the same pixels."""
    names = sorted({item.picture for item in items})
    digests = zip(names, hash_images([directory / name for name in names]), strict=True)
    first: dict[str, str] = {}
    return {name: first.setdefault(digest, name) for name, digest in digests}


def _check_disjoint(rows: list[Row], items: list[Item], originals: dict[str, str]) -> None:
    first_use: dict[str, tuple[Row, Item]] = {}
    for row, item in zip(rows, items, strict=True):
        first_row, first = first_use.setdefault(originals[item.picture], (row, item))
        if first.split != item.split:
            raise row.build_error(
                f"{item.picture} is in {item.split}, but has the pixels of {first.picture}, which "
                f"line {first_row.line} puts in {first.split}; keep each image in one split"
            )


def _assign_splits(items: list[Item], originals: dict[str, str], seed: int) -> list[Item]:
    """Assign whole images round-robin. One with a word not yet in training goes to training."""
    words_by_image: dict[str, set[str]] = defaultdict(set)
    for item in items:
        words_by_image[originals[item.picture]].update(tokenize_sentence(item.sentence))
    known: set[str] = set()
    split_by_image, assigned_count = {}, 0
    for image in sorted(words_by_image, key=lambda image: hash_json([seed, image])):
        if words_by_image[image] <= known:
            split_by_image[image] = SPLIT_CYCLE[-1 - assigned_count % len(SPLIT_CYCLE)]
            assigned_count += 1
        else:
            split_by_image[image] = "train"
            known |= words_by_image[image]
    return [replace(item, split=split_by_image[originals[item.picture]]) for item in items]


def read_pool(path: Path, seed: int) -> tuple[None, pd.DataFrame]:
    items = pd.DataFrame(map(vars, read_items(path, seed)))
    return None, items.assign(item=items.index, scene=items["picture"].factorize()[0])
