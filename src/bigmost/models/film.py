"""FiLM (Perez et al. 2018): the sentence scales and shifts the channels of residual blocks.

Maps have axes (image, sentence, row, column, channel). The sentence axis has length 1 until the
first modulation, so all work before it is shared by an image's sentences.
"""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import FilmOptions
from bigmost.models.interface import Inputs, Model
from bigmost.models.layers import (
    Conv,
    apply_global_max_pool,
    apply_pytorch1_init,
    build_linear,
    build_optional_batch_norm,
)
from bigmost.models.sentence_encoder import SentenceEncoder
from bigmost.models.stem import PrincipalComponents, Stem


def apply_film(values: torch.Tensor, film: torch.Tensor) -> torch.Tensor:
    gamma, beta = film.chunk(2, dim=-1)
    # Not addcmul, whose backward pass makes one more copy of `values`.
    return (values * (1 + gamma)).add_(beta)


def compute_logits(scores: torch.Tensor) -> torch.Tensor:
    """Return the log-odds of "yes" against "no", which are the last two classes of `scores`."""
    return scores[..., -1] - scores[..., -2]


def compute_cross_entropy(scores: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    classes = answers.long() + scores.shape[-1] - 2
    return F.cross_entropy(scores.flatten(end_dim=-2), classes.flatten())


class Block(nn.Module):
    def __init__(self, options: FilmOptions, width: int, fast_paths: bool) -> None:
        super().__init__()
        self.project = Conv(width, width, coordinates=options.coordinates, fast_paths=fast_paths)
        self.conv = Conv(width, width, options.block_kernel, fast_paths=fast_paths)
        self.norm = build_optional_batch_norm(options.block_batch_norm, width, affine=False)

    def forward(self, maps: torch.Tensor, film: torch.Tensor) -> torch.Tensor:
        maps = self.project(maps).relu()
        return maps + apply_film(self.norm(self.conv(maps)), film[:, :, None, None]).relu_()


class Classifier(nn.Module):
    def __init__(self, options: FilmOptions, width: int, fast_paths: bool) -> None:
        super().__init__()
        channels, norm = options.pooled_channels, options.classifier_batch_norm
        self.pooling, self.fast_paths = options.pooling, fast_paths
        self.project = Conv(width, channels, coordinates=options.coordinates, fast_paths=fast_paths)
        self.map_norm = build_optional_batch_norm(norm == "on", channels)
        self.pooled_norm = build_optional_batch_norm(norm == "pooled", channels)
        self.hidden = build_linear(channels, options.hidden)
        self.hidden_norm = build_optional_batch_norm(norm == "on", options.hidden)
        self.dropout = nn.Dropout(options.dropout)
        self.answer = build_linear(options.hidden, options.answer_classes)

    def forward(self, maps: torch.Tensor, film: torch.Tensor) -> torch.Tensor:
        maps = self.map_norm(self.project(maps))
        if self.pooling == "mean":
            # On a CPU, `mean` would first copy the maps to float32.
            pooled = maps.relu().sum(dim=(2, 3)) / (maps.shape[2] * maps.shape[3])
        else:
            # ReLU and max commute, and the pooled tensor is much smaller.
            pooled = (
                apply_global_max_pool(maps).relu()
                if self.fast_paths
                else apply_global_max_pool(maps.relu())
            )
        hidden = self.hidden_norm(self.hidden(self.pooled_norm(pooled)))
        if film.shape[-1]:
            hidden = apply_film(hidden, film)
        scores = self.answer(self.dropout(hidden.relu())).float()
        # A single logit is a softmax in which "no" scores 0.
        return F.pad(scores, (1, 0)) if self.answer.out_features == 1 else scores


class Network(Model):
    replayable = True

    def __init__(self, options: FilmOptions, inputs: Inputs) -> None:
        super().__init__()
        self.stem = Stem(options, inputs, options.cell_share if options.is_cellwise else 1)
        width = self.stem.channels
        self.blocks = nn.ModuleList(
            Block(options, width, inputs.fast_paths) for _ in range(options.blocks)
        )
        self.classifier = Classifier(options, width, inputs.fast_paths)
        self.encoder = SentenceEncoder(options, inputs)
        self.state_norm = build_optional_batch_norm(
            options.standardise_sentence, options.state, affine=False
        )
        self.film_sizes = [2 * width] * options.blocks + [
            2 * options.hidden * options.modulate_hidden
        ]
        self.film = build_linear(options.state, sum(self.film_sizes))
        for layer in self.modules():
            if isinstance(layer, Conv | nn.Linear):
                layer.weight.data *= options.init_scale
        if options.pytorch1_init:
            self.apply(apply_pytorch1_init)

    def calibrate(self, images: torch.Tensor) -> None:
        self.stem.calibrate(images)

    def get_fixed_transform(self) -> nn.Module | None:
        layer = self.stem[0]
        return layer if isinstance(layer, PrincipalComponents) and layer.reduces else None

    def compute_scores(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        """Return the softmax's inputs, with axes (image, sentence, answer class)."""
        films = self.film(self.state_norm(self.encoder(tokens))).split(self.film_sizes, dim=-1)
        maps = self.stem(images)[:, None]
        for block, film in zip(self.blocks, films, strict=False):
            maps = block(maps, film)
        return self.classifier(maps, films[-1])

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        return compute_logits(self.compute_scores(images, tokens))

    def loss(
        self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        scores = self.compute_scores(images, tokens)
        return compute_cross_entropy(scores, answers), compute_logits(scores.detach())
