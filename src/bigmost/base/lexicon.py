"""The shape and colour names, and the tokenizer."""

import unicodedata

from bigmost.base.errors import InputError

SHAPES = ("square", "rectangle", "triangle", "pentagon", "cross", "circle", "semicircle", "ellipse")

RGB = {
    "red": (1.0, 0.0, 0.0),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.0, 1.0),
    "yellow": (1.0, 1.0, 0.0),
    "magenta": (1.0, 0.0, 1.0),
    "cyan": (0.0, 1.0, 1.0),
    "white": (1.0, 1.0, 1.0),
    "gray": (0.5, 0.5, 0.5),
}
COLOURS = tuple(RGB)


def tokenize_sentence(sentence: str) -> list[str]:
    """Split a sentence, ignoring letter case, spacing, final punctuation and "grey"."""
    typed = unicodedata.normalize("NFC", sentence).lower().strip().rstrip(".?!").split()
    return ["gray" if word == "grey" else word for word in typed]


def require_words(needed: set[str], known: set[str], training_source: object) -> None:
    if missing := sorted(needed - known):
        raise InputError(
            f"the test or validation sentences use '{missing[0]}', but no training sentence of "
            f"{training_source} does; add such sentences, or remove that word from the tests"
        )
