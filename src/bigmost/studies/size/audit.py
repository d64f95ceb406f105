"""Audit size sentences against the truth rule."""

import re
from pathlib import Path
from typing import Any

from bigmost.analysis.audit import (
    Dataset,
    identify_scenes,
    list_items,
    start_audit,
    summarise_rules,
)
from bigmost.studies.size import released, rules


def read_released_dataset(path: Path) -> Dataset | None:
    task_directory, name = path.parent.parent, f"{path.parent.name}/{path.name}"
    if re.fullmatch(r"dataset/(train|val|test\w*)\.json", name):
        scenes, examples = released.read_split(task_directory, path.stem)
        # Original names are unique only within a task, whose compositional split shares them.
        task = task_directory.name.removesuffix("-compositional")
        identities = {"name": [(task, each) for each in examples["original"]]}
        return Dataset("size", path, scenes, examples, identities)
    if re.fullmatch(r"datasets-generalization/(train|val)[A-Z]\.json", name):
        return Dataset("size", path, *released.read_split(task_directory, path.stem[:-1], path))
    if path.match("annotations_*.json"):
        scenes, examples = released.read_captioned(path)
        return Dataset("size", path, scenes, examples, identify_scenes(scenes))
    return None


def audit_dataset(dataset: Dataset, k_mean: float) -> dict[str, Any]:
    checks = start_audit(dataset.examples, ["shape", "colour", "adjective"])
    if len(dataset.scenes):
        items = rules.describe_targets(dataset.scenes, dataset.examples)
        scene_column = "image_index" if "image_index" in items else "scene"
        checks["wrong_labels"] = list_items(items[rules.find_wrong_labels(items)], scene_column)
        checks |= summarise_rules(dict(rules.score_rules(items, k_mean)))
    return checks
