"""The base of `degree` and `counter`: how well each word fits each candidate in an image.

Candidates are the slots of the segmented objects, or else the cells of the stem's last map.
"""

import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import StemOptions
from bigmost.models.appearance import Appearance, get_areas
from bigmost.models.interface import Inputs, Model
from bigmost.models.stem import Stem

VERBS = ("is", "are")
EMPTY_SLOT_LOG_FIT = -30.0
"""The log of the fit of an empty slot."""
INITIAL_FIT_BIAS = 2.0
"""All words start with a high fit, which is correct for function words."""


def disable_autocast(tensor: torch.Tensor) -> torch.autocast:
    """bfloat16 is too imprecise for sums and ratios that are compared with a threshold."""
    return torch.autocast("cuda" if tensor.is_cuda else "cpu", enabled=False)


class GroundedModel(Model):
    replayable = True
    is_verb: torch.Tensor

    def __init__(self, options: StemOptions, inputs: Inputs) -> None:
        super().__init__()
        self.inputs = inputs
        self.stem = Appearance(options) if inputs.objects else Stem(options, inputs)
        self.fit = nn.Linear(self.stem.channels, len(inputs.words))
        nn.init.constant_(self.fit.bias, INITIAL_FIT_BIAS)
        self.fit.weight.data *= 0.1
        verbs = torch.tensor([word in VERBS for word in inputs.words])
        self.register_buffer("is_verb", verbs, persistent=False)

    def calibrate(self, images: torch.Tensor) -> None:
        self.stem.calibrate(images)

    def encode_candidates(self, images: torch.Tensor) -> torch.Tensor:
        """Return learned features with axes (image, candidate, channel)."""
        if self.inputs.objects and self.inputs.fast_paths and images.is_cpu:
            images = images[:, : max(1, int(get_areas(images).any(dim=0).sum()))]
        return self.stem(images).flatten(1, 2)

    def compute_log_fits(self, images: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
        """Return axes (image, token, candidate)."""
        fits = F.logsigmoid(self.fit(candidates).float()).mT
        if self.inputs.objects:
            fits = fits.where(get_areas(images)[:, None, : fits.shape[-1]] > 0, EMPTY_SLOT_LOG_FIT)
        return fits

    def mask_predicate(self, tokens: torch.Tensor) -> torch.Tensor:
        """Keep the words before the verb, and turn the rest into padding."""
        return tokens * (self.is_verb[tokens].cumsum(dim=-1) == 0)

    def encode_bag_of_words(self, tokens: torch.Tensor) -> torch.Tensor:
        """Return axes (image, sentence, token): 1 for each token that occurs, but padding."""
        occurs = torch.zeros(*tokens.shape[:2], len(self.is_verb), device=tokens.device)
        return occurs.scatter(2, tokens, (tokens > 0).float())
