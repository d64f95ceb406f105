"""Parse the sentences of released data, without numpy or pandas."""

from bigmost.base.errors import InputError
from bigmost.base.lexicon import tokenize_sentence
from bigmost.config.fields import require_known
from bigmost.studies.size.scales import ADJECTIVES
from bigmost.studies.size.world import COLOURS, SHAPES


def parse_sentence(sentence: str) -> tuple[str, str, str, str]:
    """Return the colour, shape, adjective and noun."""
    match tokenize_sentence(sentence):
        case ["the", colour, shape, "is", "a" | "the", adjective, noun] if (
            adjective in ADJECTIVES["area"]
        ):
            require_known("colour", [colour], COLOURS)
            require_known("shape", [shape], SHAPES)
            require_known("noun", [noun], [*SHAPES, "object"])
            return colour, shape, adjective, noun
    raise InputError(f"'{sentence}' is not like 'The red circle is a big circle'")
