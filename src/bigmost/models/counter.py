"""Count what fits each predicate, and learn the quantifiers over the counts.

One count is of the candidates that fit every word before the verb, and one of those that fit
the whole sentence. The words before the verb also give the weights of a small network that
reads the two counts and their ratio. Nothing says what any quantifier means.

An auxiliary loss requires that a subject fits more of its own image than of another. Without it,
"red" often comes to mean "not red", and "more" to mean "less".
"""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import CounterOptions
from bigmost.models.grounding import GroundedModel, disable_autocast
from bigmost.models.interface import Inputs, compute_answer_loss

COUNT_SCALE = 4
LOGIT_SCALE = 4


class Network(GroundedModel):
    def __init__(self, options: CounterOptions, inputs: Inputs) -> None:
        super().__init__(options, inputs)
        self.relevance = options.relevance
        # For each hidden unit: a weight for each of three amounts, a bias and an output weight.
        self.weights = nn.Embedding(len(inputs.words), options.hidden * 5)
        nn.init.normal_(self.weights.weight, std=0.1)

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        return self._compute_logits(
            self.compute_log_fits(images, self.encode_candidates(images)), tokens
        )

    def loss(
        self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        fits = self.compute_log_fits(images, self.encode_candidates(images))
        logits = self._compute_logits(fits, tokens)
        with disable_autocast(tokens):
            subject = self.encode_bag_of_words(self.mask_predicate(tokens))
            own_count, other_count = (
                (subject @ each).exp().sum(dim=-1) + 0.1 for each in (fits, fits.roll(1, 0))
            )
        loss = compute_answer_loss(logits, answers)
        return loss - self.relevance * (
            own_count / (own_count + other_count)
        ).log().mean(), logits.detach()

    def _compute_logits(self, fits: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        with disable_autocast(tokens):
            subject = self.encode_bag_of_words(self.mask_predicate(tokens))
            restricted, matching = (
                (b @ fits).exp().sum(-1) for b in (subject, self.encode_bag_of_words(tokens))
            )
            fraction = matching / (restricted + 0.01)
            amounts = torch.stack(
                [restricted / COUNT_SCALE, matching / COUNT_SCALE, 4 * fraction - 2], dim=-1
            )
            inner, outer = (subject @ self.weights.weight).unflatten(-1, (5, -1)).split(4, dim=-2)
            hidden = (F.pad(amounts, (0, 1), value=1)[..., None, :] @ inner).relu()
            return LOGIT_SCALE * (hidden * outer).sum(dim=(-2, -1)) / hidden.shape[-1] ** 0.5
