"""Rules that answer from scene records with no model, and the check of labels against the truth."""

import numpy as np
import pandas as pd

from bigmost.analysis.cross_validation import cross_validate
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.records import encode_colours, encode_shapes
from bigmost.studies.size.measures import MEASURES
from bigmost.studies.size.sentences import get_measure, has_positive_adjective, is_superlative
from bigmost.studies.size.truth import compute_depths, is_big
from bigmost.studies.size.world import AREA_RULE, RULES

K_ROUNDING = 0.00005
"""The release gives k to four decimals."""


def describe_targets(scenes: np.ndarray, examples: pd.DataFrame) -> pd.DataFrame:
    """Add each target's `magnitude`, and its depth in its reference set, shape and scene."""
    item_scenes = scenes[examples["scene"]]
    named = (item_scenes["shape"] == encode_shapes(examples["shape"])[:, None]) & (
        item_scenes["colour"] == encode_colours(examples["colour"])[:, None]
    )
    target = np.arange(len(item_scenes)), named.argmax(axis=1)
    measure = MEASURES[get_measure(examples)]
    shape_depth, scene_depth = (
        compute_depths(item_scenes, by_shape, measure)[target] for by_shape in (True, False)
    )
    if get_measure(examples) != "area":
        by_shape = (examples["noun"] != "object").to_numpy()
        examples = examples.assign(
            area_depth=compute_depths(item_scenes, by_shape, compute_areas)[target]
        )
    return examples.assign(
        referents=named.sum(axis=1),
        magnitude=measure(item_scenes)[target],
        depth=np.where(examples["noun"] == "object", scene_depth, shape_depth),
        shape_depth=shape_depth,
        scene_depth=scene_depth,
    )


def is_labelled_big(items: pd.DataFrame) -> np.ndarray:
    return has_positive_adjective(items) == items["answer"].to_numpy()


def find_wrong_labels(items: pd.DataFrame) -> np.ndarray:
    """Return which described items have a label that the truth rule cannot give."""
    depth, k, big = items["depth"].to_numpy(), items["k"].to_numpy(), is_labelled_big(items)
    graded = np.where(big, is_big(depth, k + K_ROUNDING), ~is_big(depth, k - K_ROUNDING))
    extreme = (depth == np.where(has_positive_adjective(items), 0, 1)) == items["answer"].to_numpy()
    correct = np.where(is_superlative(items), extreme, graded & np.isfinite(depth + k))
    return ~correct | (items["referents"] != 1).to_numpy()


def score_rules(items: pd.DataFrame, k_mean: float) -> pd.DataFrame:
    """Return, with a column for each rule, whether it answers each described item correctly."""
    big = is_labelled_big(items)
    magnitude = items["magnitude"].to_numpy()
    thresholds = np.unique([0, *magnitude])[:, None]
    predictions = (
        is_big(items["depth"].to_numpy(), k_mean),
        ~(items["shape_depth"].to_numpy() > 0),
        is_big(items["scene_depth"].to_numpy(), items["k"].fillna(k_mean).to_numpy()),
        cross_validate((magnitude > thresholds) == big) == big,
    )
    correct = {rule: verdict == big for rule, verdict in zip(RULES, predictions, strict=True)}
    if "area_depth" in items:  # the best threshold, in either direction
        agrees = is_big(items["area_depth"].to_numpy(), np.linspace(0, 1, 21)[:, None]) == big
        correct[AREA_RULE] = cross_validate(np.concatenate([agrees, ~agrees]))
    return pd.DataFrame(correct, index=items.index)


def add_rule_results(
    predictions: pd.DataFrame, scenes: dict[str, np.ndarray], k_mean: float
) -> pd.DataFrame:
    """Add the target's depth, and whether each rule is correct, where scenes are recorded."""
    parts = [pd.DataFrame({"test_set": pd.Series(dtype=str), "item": pd.Series(dtype=int)})]
    for name, items in predictions.drop_duplicates(["test_set", "item"]).groupby("test_set"):
        if len(scenes[name]):
            items = describe_targets(scenes[name], items)
            parts.append(items[["test_set", "item", "depth"]].join(score_rules(items, k_mean)))
    rules = list_rules(parts[-1])
    described = pd.concat(parts).reindex(columns=["test_set", "item", "depth", *rules])
    return predictions.merge(described.astype(dict.fromkeys(rules, bool)))


def list_rules(rule_results: pd.DataFrame) -> list[str]:
    return RULES + [AREA_RULE] * (AREA_RULE in rule_results)
