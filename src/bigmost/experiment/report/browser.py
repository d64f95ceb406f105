"""The data of the report's item browser.

A cell is the items of a test set that share their labels, such as a layout and a ratio. The page
gets each cell's true count for each setting and outcome, with a sample of those items.
"""

import base64
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from bigmost.analysis.predictions import NO_SETTING, drop_control_answers, read_predictions
from bigmost.base.seeding import create_rng
from bigmost.experiment.config import STUDIES
from bigmost.scenes.export import build_item_names
from bigmost.vision.store import ShardedArray

ITEMS_PER_OUTCOME = 48
"""They are divided between a test set's cells."""
MIN_ITEMS_PER_CELL = 3
BLIND_ARCHITECTURES = ("text-only", "image-only")
MAX_LOSSLESS_PIXELS = 128
"""Lossy compression blurs images up to this size; larger ones may be photographs."""


def encode_data_url(content: bytes, image_format: str) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(content).decode()}"


def sample_browser_items(
    tests: Mapping[str, tuple[str, list[str]]], records: pd.DataFrame
) -> dict[str, Any]:
    """Take, by "study: test set", the paths of the images and of the predictions."""
    samples = {}
    for name, (image_path, prediction_paths) in tests.items():
        study, _, test = name.partition(": ")
        predictions = drop_control_answers(read_predictions(prediction_paths))
        if "test" in predictions:  # the systems' file has all tests
            predictions = predictions[predictions["test"].fillna(test) == test]
        blind_models = {
            run.model
            for run in records.itertuples()
            if run.study == study and run.recipe["network"]["architecture"] in BLIND_ARCHITECTURES
        }
        if len(answers := predictions[predictions["answered"]]):
            samples[name] = _sample_test(study, answers, ShardedArray([image_path]), blind_models)
    return samples


def _sample_test(
    study: str, answers: pd.DataFrame, images: ShardedArray, blind_models: set[str]
) -> dict[str, Any]:
    answers = answers.assign(id=build_item_names(answers))
    # One order for all outcomes and settings, so that their samples overlap.
    items = answers.drop_duplicates("id").set_index("id")
    items = items.sample(frac=1, random_state=create_rng(0, "browser"))
    labels = pd.DataFrame(STUDIES[study].label_items(items), index=items.index)
    cells = labels.groupby([*labels]).indices if labels.size else {(): np.arange(len(items))}
    sample_size = max(MIN_ITEMS_PER_CELL, ITEMS_PER_OUTCOME // len(cells))

    settings = _tabulate_probabilities(answers, items.index)
    groups = [
        {
            "filters": {"setting": setting, **labels.iloc[rows[0]], "outcome": outcome},
            "count": len(matches),
            "items": matches[:sample_size].tolist(),
        }
        for setting, probabilities in settings.items()
        for outcome, mask in _list_outcomes(probabilities, items["answer"], blind_models).items()
        for rows in cells.values()
        for matches in [rows[mask[rows]]]
    ]
    sample = sorted({index for group in groups for index in group["items"]})
    return {
        "groups": groups,
        "items": {index: _describe_item(index, items, images, settings) for index in sample},
    }


def _tabulate_probabilities(answers: pd.DataFrame, ids: pd.Index) -> dict[str, pd.DataFrame]:
    """Return each setting's table of items × models. Systems join every setting."""
    means = answers.groupby(["id", "setting", "model"], sort=False)["probability"].mean()
    table = means.unstack(["setting", "model"]).reindex(ids)
    settings = table.columns.get_level_values("setting")
    return {
        setting: table.loc[:, settings.isin([setting, NO_SETTING])].droplevel("setting", axis=1)
        for setting in answers["setting"].unique()
        if setting != NO_SETTING or settings.nunique() == 1
    }


def _list_outcomes(
    probabilities: pd.DataFrame, truth: pd.Series, blind_models: set[str]
) -> dict[str, np.ndarray]:
    """Return a mask of the items for each outcome. Blind models are wrong on half of them."""
    is_answered = probabilities.notna()
    is_wrong = (probabilities > 0.5).ne(truth, axis=0) & is_answered
    has_error = is_wrong.drop(columns=list(blind_models), errors="ignore").any(axis=1)
    outcomes = {"any": is_answered.any(axis=1), "some model wrong": has_error}
    outcomes["no model wrong"] = outcomes["any"] & ~has_error
    for model in probabilities:
        outcomes[f"{model} wrong"] = is_wrong[model]
        outcomes[f"{model} right"] = is_answered[model] & ~is_wrong[model]
    return {name: mask.to_numpy() for name, mask in outcomes.items()}


def _describe_item(
    index: int, items: pd.DataFrame, images: ShardedArray, settings: dict[str, pd.DataFrame]
) -> dict[str, Any]:
    image, buffer = images[items["scene"].to_numpy()[[index]]][0], io.BytesIO()
    Image.fromarray(image).save(
        buffer, "webp", lossless=len(image) <= MAX_LOSSLESS_PIXELS, method=2
    )
    return {
        "id": items.index[index],
        "image": encode_data_url(buffer.getvalue(), "webp"),
        "sentence": items["sentence"].iat[index],
        "truth": bool(items["answer"].iat[index]),
        "answers": {
            setting: {
                model: [value > 0.5, round(value, 2)]
                for model, value in zip(table, table.to_numpy()[index].tolist(), strict=True)
                if not np.isnan(value)
            }
            for setting, table in settings.items()
        },
    }
