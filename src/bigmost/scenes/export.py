"""Export test items as PNG files and a table."""

import zlib
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from bigmost.base.files import read_json, write_json
from bigmost.base.progress import Progress
from bigmost.scenes.render import render_chunks

RULE_SUFFIX = "_is_correct"
"""It ends the name of each exported column that says whether a rule answers the item correctly."""


def build_item_names(items: pd.DataFrame) -> pd.Series:
    return items["test_set"] + "-" + items["item"].astype(str)


def compute_item_ids(scenes: np.ndarray, items: pd.DataFrame) -> pd.Series:
    """Append a checksum to each name, so that an id fits no item of another export.

    It omits positions and sizes, whose last bits depend on the processor.
    """
    objects = [b""] * len(items)
    if len(scenes):
        codes = np.stack([scenes[field][items["scene"]] for field in ("shape", "colour")], axis=-1)
        objects = [each.tobytes().rstrip(b"\0") for each in codes]
    texts = (items["sentence"] + items["answer"].astype(str)).str.encode("utf-8")
    checksums = [f"-{zlib.crc32(a + b) >> 8:06x}" for a, b in zip(texts, objects, strict=True)]
    return build_item_names(items) + checksums


def select_balanced(
    examples: pd.DataFrame, classes: list[str], factors: list[str], count: int
) -> pd.DataFrame:
    """Select `count` items that keep the mix of the joint `classes`, and then that of each factor.

    Each step takes the first item of the cell whose levels are the most under-represented.
    """
    if count >= len(examples):
        return examples
    groupings = [classes, *([name] for name in (*classes, *factors))]
    levels = np.array([examples.groupby(names, sort=False).ngroup() for names in groupings])
    cells, cell_of_item = np.unique(levels, axis=1, return_inverse=True)
    queues = [deque(np.flatnonzero(cell_of_item == cell)) for cell in range(cells.shape[1])]
    sizes = np.array([np.bincount(each)[level] for each, level in zip(levels, cells, strict=True)])
    taken, selected = np.zeros(cells.shape), []
    for _ in range(count):
        fractions = (taken + 0.5) / sizes
        is_empty = [not queue for queue in queues]
        cell = np.lexsort([fractions[1:].sum(axis=0), fractions[0], is_empty])[0]
        selected.append(queues[cell].popleft())
        taken += cells == cells[:, [cell]]
    return examples.iloc[sorted(selected)]


def export_items(
    pools: Iterable[tuple[np.ndarray, pd.DataFrame]], pixels: int, manifest: Path
) -> pd.DataFrame:
    """Render the items of each (scenes, items) beside `manifest`, and add their `id` and `file`.

    The manifest lists the images, so that the next export removes no other file.
    """
    for name in read_json(manifest) if manifest.exists() else []:
        manifest.with_name(name).unlink(missing_ok=True)
    pools = [(scenes, _add_identifiers(scenes, items)) for scenes, items in pools]
    table = pd.concat(items for _, items in pools)
    write_json(names := table["file"].unique().tolist(), manifest)
    progress, count = Progress(len(names), "images"), 0
    for scenes, items in pools:
        for _, images in render_chunks(scenes[items["scene"].unique()], pixels):
            for image in images:
                Image.fromarray(image).save(manifest.with_name(names[count]), compress_level=1)
                progress.update(count := count + 1)
    first = ["id", "file", "sentence", "answer"]
    return table[first + [name for name in table if name not in (*first, "scene")]]


def _add_identifiers(scenes: np.ndarray, items: pd.DataFrame) -> pd.DataFrame:
    names = build_item_names(items).groupby(items["scene"]).transform("first")
    return items.assign(id=compute_item_ids(scenes, items), file=names + ".png")


def assign_lists(items: pd.DataFrame, list_count: int) -> pd.DataFrame:
    """Deal exported items to shuffled lists with the same mix. No list has an image twice."""
    version = items.groupby("file").cumcount().to_numpy()
    originals = items[version == 0].sort_values(["test_set", "answer", "sentence"], kind="stable")
    first_list = items["file"].map(pd.Series(range(len(originals)), originals["file"]))
    table = items[["id", "file", "sentence"]].assign(list=(first_list + version) % list_count + 1)
    table = table.sample(frac=1, random_state=0).sort_values("list", kind="stable")
    table["position"] = table.groupby("list").cumcount() + 1
    return table[["list", "position", "id", "file", "sentence"]]
