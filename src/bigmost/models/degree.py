"""Size as a degree, which the adjective compares within a set of objects.

The words before the verb choose the target, and the last word the comparison set. The word
before that has weights of its own for three degrees: the target's, and the set's greatest and
least. Nothing says where the threshold lies, or that two adjectives are related.

An auxiliary loss models the word "the": exactly one candidate should fit the subject. Without
it, a noun often comes to mean the other shapes, and its adjective the opposite.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import DegreeOptions
from bigmost.models.appearance import get_areas
from bigmost.models.grounding import GroundedModel, disable_autocast
from bigmost.models.interface import Inputs, compute_answer_loss

POSITION_CHANNELS = 8
LOGIT_SCALE = 10
"""Degrees differ by tenths, so this lets the weights reach a steep threshold in few steps."""


class Grounding(NamedTuple):
    """Each has axes (image, sentence, candidate)."""

    subject: torch.Tensor
    """The log of how well the candidate fits the words before the verb."""
    member: torch.Tensor
    degree: torch.Tensor


class Network(GroundedModel):
    def __init__(self, options: DegreeOptions, inputs: Inputs) -> None:
        super().__init__(options, inputs)
        self.options = options
        if options.measure == "mask":
            width = self.stem.channels
            self.mask = nn.Sequential(
                nn.Linear(width + inputs.objects, width),
                nn.ReLU(),
                nn.Linear(width, 1 + POSITION_CHANNELS),
            )
        self.weights = nn.Embedding(len(inputs.words), 4)
        nn.init.normal_(self.weights.weight, std=0.01)

    def forward(self, images: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        return self._compute_logits(self.ground_sentences(images, tokens), tokens)

    def loss(
        self, images: torch.Tensor, tokens: torch.Tensor, answers: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        grounding = self.ground_sentences(images, tokens)
        logits = self._compute_logits(grounding, tokens)
        log_complement = (1 + 1e-6 - grounding.subject.exp()).log()
        exactly_one = log_complement.sum(dim=-1) + (grounding.subject - log_complement).logsumexp(
            dim=-1
        )
        loss = compute_answer_loss(logits, answers)
        return loss - self.options.uniqueness * exactly_one.mean(), logits.detach()

    def _compute_logits(self, grounding: Grounding, tokens: torch.Tensor) -> torch.Tensor:
        target, member, degree = (
            grounding.subject.softmax(dim=-1),
            grounding.member,
            grounding.degree,
        )
        with disable_autocast(tokens):
            order = degree.argsort(dim=-1, stable=True).expand_as(member)
            members, ranked = member.gather(-1, order), degree.expand_as(member).gather(-1, order)
            least, greatest = (
                _compute_first_member_degree(members, ranked),
                _compute_first_member_degree(members.flip(-1), ranked.flip(-1)),
            )
            degrees = torch.stack([(target * degree).sum(dim=-1), greatest, least], dim=-1)
            relative = degrees / (degrees.mean(dim=-1, keepdim=True) + 1e-6) - 1
            deciding_tokens = _gather_from_end(tokens, 2) if self.options.routed else tokens
            weights = self.encode_bag_of_words(deciding_tokens) @ self.weights.weight
            return LOGIT_SCALE * ((weights[..., :3] * relative).sum(dim=-1) + weights[..., 3])

    def ground_sentences(self, images: torch.Tensor, tokens: torch.Tensor) -> Grounding:
        candidates = self.encode_candidates(images)
        fits = self.compute_log_fits(images, candidates)
        with disable_autocast(tokens):
            subject = self.encode_bag_of_words(self.mask_predicate(tokens)) @ fits
            noun = (
                _gather_from_end(tokens, 1)
                if self.options.comparison == "noun"
                else tokens[..., :1]
            )
            member = (self.encode_bag_of_words(noun) @ fits).exp()
            degree = torch.ones_like(fits[:, 0])
            if self.inputs.objects:
                degree = get_areas(images)[:, : candidates.shape[1]]
                candidates = torch.cat([candidates, degree[..., None]], dim=-1)
            if self.options.measure == "mask":
                degree = self._compute_mask_areas(candidates.float(), filled=degree > 0)
        return Grounding(subject, member, degree[:, None])

    def _compute_mask_areas(self, candidates: torch.Tensor, filled: torch.Tensor) -> torch.Tensor:
        """Sum, for each candidate, the coverage of candidates with a similar learned position."""
        coverage, position = self.mask(candidates).split([1, POSITION_CHANNELS], dim=-1)
        lengths = position.square().sum(dim=-1, keepdim=True)
        similarity = (2 * position @ position.mT - lengths - lengths.mT).exp()
        return (similarity @ (F.softplus(coverage) * filled[..., None])).squeeze(-1)


def _gather_from_end(tokens: torch.Tensor, position: int) -> torch.Tensor:
    """Return each sentence's `position`-th word from the end, where 1 is the last word."""
    return tokens.gather(-1, ((tokens > 0).sum(dim=-1, keepdim=True) - 1 - position).clamp_min(0))


def _compute_first_member_degree(member: torch.Tensor, degree: torch.Tensor) -> torch.Tensor:
    """Return the expected degree of the first candidate that is a member."""
    no_earlier_member = F.pad((1 + 1e-6 - member).log(), (1, -1)).cumsum(dim=-1).exp()
    probability = member * no_earlier_member
    return (probability * degree).sum(dim=-1) / (probability.sum(dim=-1) + 1e-6)
