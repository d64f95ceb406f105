"""Read the released MALeViC data (Pezzelle and Fernández, github.com/sandropezzelle/malevic)."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.files import read_json, wrap_read_errors
from bigmost.base.seeding import create_rng
from bigmost.scenes.geometry import compute_extents
from bigmost.scenes.placement import find_overlapping_pairs
from bigmost.scenes.records import COLOUR_CODE, SHAPE_CODE, create_empty_scenes, is_occupied
from bigmost.studies.size.grammar import parse_sentence
from bigmost.studies.size.objects import QUARTER_TURN, set_radii
from bigmost.studies.size.release_layout import RESTORE_HINT, ReleasedSplit, read_question_records
from bigmost.studies.size.scales import PARTS
from bigmost.studies.size.world import CANVAS

ORIENTATION_ROUNDS = 100
EDGE_TOLERANCE = 2 / CANVAS


def read_split(
    task_directory: Path, name: str, questions: Path | None = None
) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the scenes, if the split has annotations, and its examples or those of a B–H file."""
    split = ReleasedSplit(task_directory, name)
    examples = read_questions(questions or split.questions)
    if not split.annotations:
        return create_empty_scenes(0, 0), examples.assign(k=np.nan)
    indices = examples.drop_duplicates("scene")["image_index"]
    scenes, k = read_annotations(split.annotations, indices)
    return scenes, examples.assign(k=k[examples["scene"]])


def read_questions(path: Path) -> pd.DataFrame:
    questions = pd.DataFrame(read_question_records(path))
    with wrap_read_errors(path, RESTORE_HINT):
        answers = questions["answer"].str.lower() == "yes"
        examples = build_examples(
            questions["image_index"].astype(int), questions["question"], answers
        )
        return examples.assign(original=questions["image_filename_original"])


def read_setting(examples: pd.DataFrame, path: Path, percent: float) -> pd.DataFrame:
    """Return the authors' B–H version of a split's examples."""
    released = read_questions(path).set_index("image_index")
    if sorted(released.index) != sorted(examples["image_index"]):
        raise InputError(f"{path} is not about the images of its split; {RESTORE_HINT}")
    columns = ["sentence", "answer", *PARTS]
    result = examples.assign(
        **released.loc[examples["image_index"], columns].reset_index(drop=True)
    )
    result["flipped"] = result["adjective"] != examples["adjective"]
    if abs(result["flipped"].sum() - len(result) * percent / 100) > 1:
        raise InputError(
            f"{path} flips {result['flipped'].mean():.1%} of its items, but the setting says "
            f"{percent:g}%; give the setting 'released: null' to flip that fraction"
        )
    return result


def read_captioned(path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the scenes of an annotation file, with all its true and false captions."""
    content = read_json(path, RESTORE_HINT)
    with wrap_read_errors(path, RESTORE_HINT):
        rows = [
            (int(index), caption[key], key == "caption_true")
            for index, entries in content.items()
            for entry in entries[2:]
            for caption in entry["captions"]
            for key in ("caption_true", "caption_false")
            if key in caption
        ]
        examples = build_examples(*zip(*sorted(rows, key=lambda row: row[0]), strict=True))
    scenes, k = read_annotations(path, examples["image_index"].unique())
    return scenes, examples.assign(k=k[examples["scene"]])


def build_examples(
    indices: Iterable[int], sentences: Iterable[str], answers: Iterable[bool]
) -> pd.DataFrame:
    examples = pd.DataFrame({"image_index": indices, "sentence": sentences, "answer": answers})
    examples[PARTS] = [parse_sentence(sentence) for sentence in examples["sentence"]]
    return examples.assign(
        item=examples.index,
        scene=pd.factorize(examples["image_index"])[0],
        picture=examples["image_index"].astype(str) + ".png",
    )


def read_annotations(path: Path, indices: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the scenes with these image indices, and the k of each."""
    content = read_json(path, RESTORE_HINT)
    with wrap_read_errors(path, RESTORE_HINT):
        records = [content[str(index)][1]["objects"] for index in indices]
        scenes = create_empty_scenes(len(records), max(map(len, records)))
        radius = np.zeros(scenes.shape)
        for index, objects in enumerate(records):
            scenes[index, : len(objects)] = [_parse_object(each) for each in objects]
            radius[index, : len(objects)] = [float(each["radius"]) for each in objects]
        k = np.array([_parse_k(objects) for objects in records])
    set_radii(scenes, radius)
    return _orient_triangles(scenes), k


def _parse_object(record: dict[str, Any]) -> tuple[float, ...]:
    # A rectangle's coordinate along its short side is the one written with a decimal point.
    upright = record["shape"] == "rectangle" and "." in record["cc"]
    x, y = ((float(record[axis]) + 0.5) / CANVAS for axis in ("cc", "rr"))
    return (
        SHAPE_CODE[record["shape"]],
        COLOUR_CODE[record["color"]],
        0,
        x,
        y,
        0,
        0,
        QUARTER_TURN * upright,
    )


def _parse_k(objects: list[dict[str, Any]]) -> float:
    """An object with no others of its kind has the k "nan", and SUP1 has none."""
    values = (float(each.get("k", "nan")) for each in objects)
    return next((value for value in values if not np.isnan(value)), np.nan)


def _orient_triangles(at_apex: np.ndarray) -> np.ndarray:
    """The release omits each triangle's orientation, so sample orientations without overlap."""
    rng = create_rng(0, "triangles")
    is_triangle = at_apex["shape"] == SHAPE_CODE["triangle"]
    best = at_apex.copy()
    violations = np.where(is_triangle.any(axis=1), np.inf, 0)
    for _ in range(ORIENTATION_ROUNDS):
        pending = np.flatnonzero(violations)
        trial, triangle = at_apex[pending], is_triangle[pending]
        rotated = triangle & (rng.random(trial.shape) < 0.5)
        trial["rotation"][rotated] = QUARTER_TURN
        trial["x"] -= trial["half_height"] * rotated
        trial["y"] -= trial["half_height"] * (triangle & ~rotated)
        count = _count_violations(trial)
        better = count < violations[pending]
        best[pending[better]], violations[pending[better]] = trial[better], count[better]
    return best


def _count_violations(scenes: np.ndarray) -> np.ndarray:
    margins = np.stack([1 - scenes["x"], 1 - scenes["y"], scenes["x"], scenes["y"]], axis=2)
    outside = (compute_extents(scenes, np.arange(4) / 4) > margins + EDGE_TOLERANCE).any(
        axis=2
    ) & is_occupied(scenes)
    return 2 * outside.sum(axis=1) + find_overlapping_pairs(scenes).sum(axis=(1, 2))
