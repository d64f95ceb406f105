"""Map sentences to token indices."""

from collections.abc import Iterable, Sequence

import torch

from bigmost.base.errors import InputError
from bigmost.base.lexicon import tokenize_sentence

SPECIAL_TOKENS = ("<padding>", "<start>", "<end>")
START, END = 1, 2


class Vocabulary:
    def __init__(self, sentences: Iterable[str]) -> None:
        self.words = sorted(
            {word for sentence in sentences for word in tokenize_sentence(sentence)}
        )
        self.tokens = {
            word: token for token, word in enumerate(self.words, start=len(SPECIAL_TOKENS))
        }

    def encode_sentences(self, sentences: Sequence[str]) -> torch.Tensor:
        """Return tokens with axes (sentence, word), padded at the end."""
        if not all(map(tokenize_sentence, sentences)):
            raise InputError("a sentence is empty")
        try:
            rows = [
                [START, *(self.tokens[word] for word in tokenize_sentence(s)), END]
                for s in sentences
            ]
        except KeyError as error:
            raise InputError(
                f"the model never saw the word {error}; it knows: {', '.join(self.words)}"
            ) from None
        longest = max(map(len, rows))
        return torch.tensor([row + [0] * (longest - len(row)) for row in rows])
