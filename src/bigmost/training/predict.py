"""A model's probability of "yes" for each example."""

import numpy as np
import torch

from bigmost.models.interface import Model
from bigmost.training.data import Dataset

ITEMS_PER_BATCH = {"cpu": 128, "cuda": 1024}
MAX_SENTENCES_PER_IMAGE = 16


@torch.no_grad()
def predict_probabilities(model: Model, data: Dataset) -> np.ndarray:
    model.eval()
    hardware = data.images.hardware
    sentence_counts = np.unique(data.image, return_counts=True)[1]
    sentences = min(int(sentence_counts.min()), MAX_SENTENCES_PER_IMAGE)
    groups = data.group_by_image(sentences, np.arange(len(data)))
    batches = np.array_split(groups, -(-groups.size // ITEMS_PER_BATCH[hardware.device.type]))
    with hardware.autocast():
        logits = torch.cat([model(*data.get_inputs(items)) for items in batches])
    probability = np.empty(len(data), dtype=np.float32)
    probability[groups] = logits.float().sigmoid().cpu().numpy()
    return probability
