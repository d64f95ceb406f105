"""Extract internal states of trained models, for figures."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from bigmost.base.errors import InputError
from bigmost.training.weights import Learner
from bigmost.vision.store import ShardedArray


@torch.no_grad()
def embed_sentences(learner: Learner, sentences: list[str]) -> np.ndarray:
    if not hasattr(learner.model, "encoder"):
        raise InputError(f"{learner.recipe.network.architecture} has no sentence encoder")
    tokens = learner.vocabulary.encode_sentences(sentences)
    return learner.model.eval().get_submodule("encoder")(tokens).numpy()


def compute_sentence_states(learner: Learner, examples: pd.DataFrame) -> pd.DataFrame:
    """Return each distinct sentence with its parts, its number of `items` and its GRU `state`."""
    sentences = examples.groupby(["sentence", "adjective", "noun"]).size().reset_index(name="items")
    return sentences.assign(state=list(embed_sentences(learner, sentences["sentence"].tolist())))


@torch.no_grad()
def compute_degree_attention(
    learner: Learner, objects: ShardedArray, examples: pd.DataFrame
) -> pd.DataFrame:
    """Return a row for each object slot of each example, with its weight in both roles."""
    model: Any = learner.model.eval()
    images = torch.from_numpy(objects[examples["scene"].to_numpy()]).float()
    tokens = learner.vocabulary.encode_sentences(examples["sentence"].tolist())[:, None]
    reading = model.ground_sentences(images, tokens)
    items = examples[["item", "scene", "sentence", "answer"]]
    items = items.assign(probability=model(images, tokens).sigmoid().flatten().numpy())
    slots = reading.member.shape[-1]
    return items.loc[items.index.repeat(slots)].assign(
        slot=np.tile(np.arange(slots), len(items)),
        area=reading.degree.flatten().numpy(),
        target=reading.subject.softmax(dim=-1).flatten().numpy(),
        member=reading.member.flatten().numpy(),
    )
