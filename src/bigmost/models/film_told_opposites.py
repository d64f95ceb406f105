"""FiLM with a bias toward mutual exclusivity. Unlike every other model, it is told the opposites.

Its loss makes a sentence and its swap disagree. That term never sees an answer.
"""

import torch

from bigmost.config.networks import ToldOppositesOptions
from bigmost.models import film
from bigmost.models.interface import Inputs


class Network(film.Network):
    swap: torch.Tensor

    def __init__(self, options: ToldOppositesOptions, inputs: Inputs) -> None:
        super().__init__(options, inputs)
        self.exclusivity = options.exclusivity
        pairs = [pair for pair in options.opposites if set(pair) <= set(inputs.words)]
        opposite = dict(pairs) | {second: first for first, second in pairs}
        swap = [inputs.words.index(opposite.get(word, word)) for word in inputs.words]
        self.register_buffer("swap", torch.tensor(swap), persistent=False)

    def loss(
        self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        scores = self.compute_scores(images, torch.cat([tokens, self.swap[tokens]], dim=1))
        logits, swapped = film.compute_logits(scores).chunk(2, dim=1)
        has_swap = (self.swap[tokens] != tokens).any(dim=-1)
        agreement = (logits.sigmoid() + swapped.sigmoid() - 1).square() * has_swap
        loss = film.compute_cross_entropy(scores.chunk(2, dim=1)[0], answers)
        return loss + self.exclusivity * agreement.mean(), logits.detach()
