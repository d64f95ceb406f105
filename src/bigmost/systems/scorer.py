"""A pretrained model's probabilities of "yes" and "no" as the first token of its answer."""

import inspect
import logging
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image

from bigmost.base.errors import InputError

WORD_BOUNDARY_MARKS = "Ġ▁ "
CHECK_TOLERANCE = 1e-3
FIRST_TOKEN_OPTIONS = {
    "max_new_tokens": 1,
    "do_sample": False,
    "num_beams": 1,
    "use_cache": True,
    "output_logits": True,
    "return_dict_in_generate": True,
}

log = logging.getLogger(__name__)


class Sharing(Enum):
    PREFIX = "the key-value cache of the image's tokens"
    ENCODING = "the image's encoding"
    NOTHING = "nothing"


class Scorer:
    def __init__(self, model: Any, processor: Any, words: tuple[str, str]) -> None:
        self.model, self.processor = model, processor
        self.tokens = [self._list_spellings(word) for word in words]
        model.get_output_embeddings().register_forward_hook(self._refine_logits)
        self.sharing: Sharing | None = None
        """The work that an image's prompts share. It is chosen on the first image."""

    def _list_spellings(self, word: str) -> list[int]:
        vocabulary = self.processor.tokenizer.get_vocab().items()
        tokens = [
            i for text, i in vocabulary if text.lstrip(WORD_BOUNDARY_MARKS).lower() == word.lower()
        ]
        if not tokens:
            raise InputError(f"'{word}' is not one token of this model; choose other 'words'")
        return sorted(tokens)

    def _refine_logits(
        self, head: Any, inputs: tuple[torch.Tensor], logits: torch.Tensor
    ) -> torch.Tensor:
        """Compute the answers' logits again in float32: in bfloat16, they are often equal."""
        tokens, logits = [*self.tokens[0], *self.tokens[1]], logits.float()
        bias = None if head.bias is None else head.bias[tokens].float()
        logits[..., tokens] = F.linear(inputs[0].float(), head.weight[tokens].float(), bias)
        return logits

    def prepare_inputs(self, image: Image.Image, prompt: str) -> dict[str, Any]:
        processor = self.processor
        if processor.chat_template:
            content = [{"type": "image", "image": image}, {"type": "text", "text": prompt}]
            inputs = processor.apply_chat_template(
                [{"role": "user", "content": content}],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
            )
        else:
            text = f"{getattr(processor, 'image_token', '')}{prompt}"
            inputs = processor(text=text, images=image, return_tensors="pt")
        return dict(inputs.to(self.model.device, self.model.dtype))

    def score_prompts(self, image: Image.Image, prompts: Sequence[str]) -> np.ndarray:
        """Return the probabilities of the two words, with axes (prompt, word)."""
        if self.sharing is None:
            self.sharing = self._choose_sharing(image, [prompts[0], f"Now: {prompts[0]}"])
            log.debug(f"prompts share {self.sharing.value}")
        return self._score_with(self.sharing, image, prompts)

    def _choose_sharing(self, image: Image.Image, prompts: list[str]) -> Sharing:
        """Test each fast path, since a model may reject it, or silently ignore the image."""
        (expected,) = self._score_with(Sharing.NOTHING, image, prompts[-1:])
        # In half precision, splitting the prompt moves probabilities by up to 0.06.
        candidates = [Sharing.PREFIX] * (self.model.dtype == torch.float32) + [Sharing.ENCODING]
        for sharing in candidates:
            try:
                actual = self._score_with(sharing, image, prompts)[-1]
            except (
                AttributeError,
                LookupError,
                TypeError,
                ValueError,
                NotImplementedError,
            ) as error:
                log.debug(f"cannot share {sharing.value}: {error!r}")
                continue
            if np.allclose(actual, expected, rtol=CHECK_TOLERANCE, atol=0):
                return sharing
        return Sharing.NOTHING

    @torch.inference_mode()
    def _score_with(
        self, sharing: Sharing, image: Image.Image, prompts: Sequence[str]
    ) -> np.ndarray:
        """Prompts run one at a time, so none is padded."""
        scores = []
        shared: dict[str, Any] = {}
        for prompt in prompts:
            inputs = self.prepare_inputs(image, prompt)
            if sharing is Sharing.ENCODING and not shared:
                encoding = self.model.base_model.get_image_features(
                    **self._select_image_inputs(inputs), return_dict=True
                )
                shared = {"mm_encoder_outputs": {"image": encoding}}
            if shared:
                inputs = {
                    name: inputs[name] for name in inputs.keys() - self._select_image_inputs(inputs)
                }
            output = self.model.generate(**inputs, **shared, **FIRST_TOKEN_OPTIONS)
            if sharing is Sharing.PREFIX:
                is_image = inputs["input_ids"][0] == self.model.config.image_token_id
                output.cache.crop(int(is_image.nonzero()[-1]) + 1 - len(is_image))
                shared = {"cache": output.cache}
            probabilities = output.logits[0][0].double().softmax(dim=-1)
            scores.append([probabilities[tokens].sum().item() for tokens in self.tokens])
        return np.array(scores)

    def _select_image_inputs(self, inputs: dict[str, Any]) -> dict[str, Any]:
        names = inspect.signature(self.model.base_model.get_image_features).parameters
        return {name: value for name, value in inputs.items() if name in names}
