"""A control: FiLM that is given the same empty sentence with every image."""

import torch

from bigmost.models import film


class Network(film.Network):
    def compute_scores(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        return super().compute_scores(images, tokens[..., :1])  # the start token
