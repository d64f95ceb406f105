"""Sentences of the size study, and the table of examples that holds them.

An example has `item`, `scene`, `sentence` and `answer`, the sentence's parts (`colour`, `shape`,
`adjective`, `noun`), and its scene's `k`. If its wording is not the default, it also has
`swapped_sentence` and `no_adjective_sentence`, so that no later stage needs the scale.
"""

from functools import cache

import numpy as np
import pandas as pd

from bigmost.studies.size.scales import (
    MEASURE_OF,
    OPPOSITE,
    PARTS,
    POSITIVES,
    PUBLISHED_SCALE,
    SUPERLATIVES,
    Scale,
)


def has_positive_adjective(examples: pd.DataFrame) -> np.ndarray:
    return examples["adjective"].isin(POSITIVES).to_numpy()


def is_superlative(examples: pd.DataFrame) -> np.ndarray:
    return examples["adjective"].isin(SUPERLATIVES).to_numpy()


def get_measure(examples: pd.DataFrame) -> str:
    return MEASURE_OF[next(iter(examples["adjective"]), "big")]


def _format_sentences(
    examples: pd.DataFrame, scale: Scale = PUBLISHED_SCALE, with_adjective: bool = True
) -> list[str]:
    format_sentence = cache(scale.format_sentence)
    return [format_sentence(tuple(row), with_adjective) for row in examples[PARTS].to_numpy()]


def add_sentences(examples: pd.DataFrame, scale: Scale = PUBLISHED_SCALE) -> pd.DataFrame:
    """Write each sentence from its parts."""
    examples = examples.assign(sentence=_format_sentences(examples, scale))
    if scale.is_english:
        return examples
    opposites = examples.assign(adjective=examples["adjective"].map(OPPOSITE))
    return examples.assign(
        swapped_sentence=_format_sentences(opposites, scale),
        no_adjective_sentence=_format_sentences(examples, scale, with_adjective=False),
    )


def swap_adjectives(examples: pd.DataFrame, selected: np.ndarray | bool = True) -> pd.DataFrame:
    """Flip both the adjective and the answer of the selected items, so the labels stay correct."""
    adjective = np.where(selected, examples["adjective"].map(OPPOSITE), examples["adjective"])
    swapped = examples.assign(adjective=adjective, answer=examples["answer"] ^ selected)
    if "swapped_sentence" not in examples:
        return add_sentences(swapped)
    original, opposite = examples["sentence"], examples["swapped_sentence"]
    return swapped.assign(
        sentence=np.where(selected, opposite, original),
        swapped_sentence=np.where(selected, original, opposite),
    )


def drop_adjectives(examples: pd.DataFrame) -> pd.DataFrame:
    """Drop the adjective from each sentence, but keep its column and the original answer."""
    default = _format_sentences(examples, with_adjective=False)
    return examples.assign(sentence=examples.get("no_adjective_sentence", default))


def apply_probe(examples: pd.DataFrame, probe: str) -> pd.DataFrame:
    return swap_adjectives(examples) if probe == "swapped" else drop_adjectives(examples)
