"""Audit captions against exact semantics."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.audit import (
    Dataset,
    identify_scenes,
    list_items,
    start_audit,
    summarise_rules,
)
from bigmost.analysis.cross_validation import cross_validate
from bigmost.studies.most import captions
from bigmost.studies.most.cues import CUE_COLUMNS, add_cue_results
from bigmost.studies.most.quantifiers import ALWAYS_TRUE, QUANTIFIERS
from bigmost.studies.most.shapeworld import read_directory
from bigmost.studies.most.shapeworld_files import ShapeWorldDirectory


def read_released_dataset(path: Path) -> Dataset | None:
    if path.name != "caption.txt":
        return None
    scenes, examples = read_directory(path.parent)
    identities = ShapeWorldDirectory(path.parent).identities | identify_scenes(scenes)
    return Dataset("most", path.parent, scenes, examples, identities)


def audit_dataset(dataset: Dataset) -> dict[str, Any]:
    examples = dataset.examples
    checks = start_audit(examples, ["quantifier"])
    checks |= summarise_rules(_score_rules(examples))
    readable = examples[examples["quantifier"].isin(QUANTIFIERS)]
    checks["unread_captions"] = len(examples) - len(readable)
    if len(dataset.scenes):
        scene, truth = readable["scene"].to_numpy(), np.empty(len(readable), dtype=bool)
        for sentence, rows in readable.groupby("sentence").indices.items():
            truth[rows] = captions.parse_caption(sentence).evaluate_truth(
                dataset.scenes[scene[rows]]
            )
        wrong = readable[truth != readable["answer"]]
        notes = [
            _format_counts(row.sentence, dataset.scenes[[row.scene]]) for row in wrong.itertuples()
        ]
        checks["wrong_labels"] = list_items(wrong.assign(note=notes), "scene", "note")
    return checks


def _score_rules(examples: pd.DataFrame) -> dict[str, Any]:
    results = {}
    contingent = examples[~examples["quantifier"].isin(ALWAYS_TRUE)]
    if len(contingent):
        by_quantifier = contingent.groupby("quantifier", observed=True)["answer"]
        results["usual-answer-of-quantifier"] = np.concatenate(
            [cross_validate(np.array([answers, ~answers])) for _, answers in by_quantifier]
        )
    for control, items in (
        add_cue_results(examples).groupby("control") if "control" in examples else ()
    ):
        results |= {f"{cue} ({control} control)": items[cue] for cue in CUE_COLUMNS if cue in items}
    return results


def _format_counts(sentence: str, scene: np.ndarray) -> str:
    caption = captions.parse_caption(sentence)
    restricted, matching = caption.count_objects(scene)[0].tolist()
    actual, named = caption.quantifier.get_amounts(restricted, matching)
    return f"{'a tie: ' * (actual == named)}{matching} of {restricted}"
