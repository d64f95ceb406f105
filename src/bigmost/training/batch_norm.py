"""Recompute batch norm's running statistics, which otherwise lag the weights."""

import math
from itertools import islice

import torch
from torch import nn

from bigmost.config.recipe import Training
from bigmost.models.interface import Model
from bigmost.training.data import Dataset

SAMPLE_IMAGES = 1024

type BatchNorm = nn.BatchNorm1d | nn.BatchNorm2d | nn.BatchNorm3d


def list_batch_norms(model: Model) -> list[BatchNorm]:
    return [layer for layer in model.modules() if isinstance(layer, BatchNorm.__value__)]


@torch.no_grad()
def recompute_statistics(model: Model, data: Dataset, training: Training, seed: int) -> None:
    """Replace the running statistics by their mean over a fixed sample of training batches."""
    momenta = {layer: layer.momentum for layer in list_batch_norms(model)}
    if not (training.recompute_norm_statistics and momenta):
        return
    model.eval()  # dropout would inflate the variances
    for layer in momenta:
        layer.train().reset_running_stats()
        layer.momentum = None  # a cumulative average
    shape = training.batch_size, training.sentences_per_image
    batch_count = min(data.count_batches(*shape), math.ceil(SAMPLE_IMAGES / training.batch_size))
    with data.images.hardware.autocast():
        for items in islice(data.iterate_batches(*shape, seed, start=0), batch_count):
            model(*data.get_inputs(items))
    for layer, momentum in momenta.items():
        layer.momentum = momentum
    model.train()
