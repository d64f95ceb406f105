"""A trained model's answers to test items."""

import logging

import numpy as np
import pandas as pd

from bigmost.base.lexicon import tokenize_sentence
from bigmost.runtime.hardware import Hardware
from bigmost.training.data import Dataset, Images
from bigmost.training.predict import predict_probabilities
from bigmost.training.weights import Learner
from bigmost.vision.store import ShardedArray
from bigmost.vision.views import augment_examples

FIRST_COLUMNS = ["item", "scene", "sentence"]

log = logging.getLogger(__name__)


def predict_answers(
    learner: Learner,
    store: ShardedArray | np.ndarray,
    examples: pd.DataFrame,
    hardware: Hardware,
    skip_unknown_words: bool = False,
) -> pd.DataFrame:
    """Return the examples with each one's `probability` of "yes"."""
    if skip_unknown_words:
        known = set(learner.vocabulary.words)
        readable = examples["sentence"].map(
            lambda sentence: known.issuperset(tokenize_sentence(sentence))
        )
        log.info(
            f"{(~readable).sum()} of {len(examples)} items have words that the model never saw"
        )
        examples = examples[readable]
    examples = examples[FIRST_COLUMNS + [name for name in examples if name not in FIRST_COLUMNS]]
    if examples.empty:
        return examples.assign(probability=0.0)
    data = Dataset(Images(store, hardware), augment_examples(examples), learner.vocabulary)
    return examples.assign(
        probability=predict_probabilities(learner.model.to(hardware.device), data)
    )
