"""How a config differs from its preset, and the note that says so beside its results."""

import re
from functools import cache
from typing import Any

from bigmost.config.common import CommonConfig
from bigmost.experiment.config import load_config

PRESET_NOTES = {
    "compact": "Preset compact: a small model, not the paper's.",
    "paper": "Preset paper: the published model, but for the listed departures.",
    "smoke": "Preset smoke: toy sizes. These numbers are not results.",
}
MAX_LISTED_CHANGES = 3
NEUTRAL_KEYS = {"experiment", "studies", "device", "sweep", "figures", "slurm", "resources"}
"""The keys that change no number of a study."""


def describe_preset(config: CommonConfig, study: str | None = None) -> str:
    """Return the note under a table or figure, with any changes to `study`'s reference model."""
    note = PRESET_NOTES[config.preset]
    if not (study and (model := getattr(config, study).reference)):
        return note
    preset = getattr(load_preset(config.preset), study)
    if model != preset.reference:
        return f"{note} The model here is {model}, not the preset's."
    actual, reference = (
        each.model_definitions[model].model_dump() for each in (getattr(config, study), preset)
    )
    changes = [
        key if isinstance(value, list | None) else f"{key} to {value}"
        for key, value in find_differences(actual, reference).items()
    ]
    if remaining := changes[MAX_LISTED_CHANGES:]:
        changes[MAX_LISTED_CHANGES:] = [f"and {len(remaining)} more"]
    return f"{note} Changed here: {', '.join(changes)}." if changes else note


def list_changed_keys(config: CommonConfig) -> list[str]:
    """Return the keys that can change a result, and in which a config differs from its preset."""
    actual, reference = (
        each.model_dump(exclude=NEUTRAL_KEYS) for each in (config, load_preset(config.preset))
    )
    keys = list(find_differences(actual, reference))
    # A change to a study's recipe or list of models shows again in its models' definitions.
    causes = [re.sub(r"model_definitions\.[^.]+$", "models", key) for key in keys]
    causes = [re.sub(r"model_definitions\.[^.]+\.", "", key) for key in causes]
    return [
        key for key, cause in zip(keys, causes, strict=True) if cause == key or cause not in keys
    ]


@cache
def load_preset(name: str) -> CommonConfig:
    return load_config(overrides={"preset": name})


def find_differences(actual: Any, reference: Any, path: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return the value in `actual` of each dotted key at which two nested mappings differ."""
    if not (isinstance(actual, dict) and isinstance(reference, dict)):
        return {} if actual == reference else {".".join(path): actual}
    parts = [find_differences(actual[name], reference.get(name), (*path, name)) for name in actual]
    return {key: value for part in parts for key, value in part.items()}
