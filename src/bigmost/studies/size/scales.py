"""A scale: the measure that sentences are about, and their wording.

An example's parts are always English, and its adjective identifies the measure and the pole. Only
its sentence follows the wording.
"""

from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from bigmost.base.errors import InputError
from bigmost.base.lexicon import COLOURS, SHAPES, tokenize_sentence
from bigmost.config.fields import Section, Words, require_known

PARTS = ["colour", "shape", "adjective", "noun"]
ADJECTIVES = {
    "area": ("big", "small", "biggest", "smallest"),
    "height": ("tall", "short", "tallest", "shortest"),
    "lightness": ("light", "dark", "lightest", "darkest"),
}
"""By measure, the positive and the negative adjective, and their superlatives."""
SUBSTITUTES = {
    "height": {"circle": "ellipse", "square": "cross"},
    "lightness": {"white": "magenta"},
}
"""A circle or a square cannot be stretched, and white cannot be lightened."""
MEASURE_OF = {word: measure for measure, words in ADJECTIVES.items() for word in words}
OPPOSITE = {words[index]: words[index ^ 1] for words in ADJECTIVES.values() for index in range(4)}
POSITIVES = [word for words in ADJECTIVES.values() for word in words[::2]]
SUPERLATIVES = [word for words in ADJECTIVES.values() for word in words[2:]]


def _check_template(template: str) -> str:
    fields = {(name, spec, cast) for _, name, spec, cast in Formatter().parse(template)}
    if fields - {(None, None, None)} != {(part, "", None) for part in PARTS}:
        raise InputError(
            f"'{template}' must have {{colour}}, {{shape}}, {{adjective}} and {{noun}}, and no "
            "other field"
        )
    return template


Template = Annotated[Words, AfterValidator(_check_template)]


class Scale(Section):
    measure: Literal["area", "height", "lightness"] = "area"
    """`area` (big, small), `height` (tall, short) or `lightness` (light, dark)."""
    words: dict[str, Words] = Field(default_factory=dict)
    """By English adjective, colour, shape or `object`, the word that sentences use for it."""
    template: Template = "The {colour} {shape} is a {adjective} {noun}"
    """The form of a sentence."""
    superlative_template: Template = "The {colour} {shape} is the {adjective} {noun}"
    """The form of a sentence in the task SUP1."""

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, raw_value: Any) -> Any:
        """Accept a bare measure, and a list of words for its adjectives."""
        values = {"measure": raw_value} if isinstance(raw_value, str) else raw_value
        if isinstance(values, dict) and isinstance(words := values.get("words"), list):
            if len(words) not in (2, 4):
                raise InputError("a list of words has two adjectives, or their superlatives too")
            adjectives = ADJECTIVES.get(str(values.get("measure")), ADJECTIVES["area"])
            return values | {"words": dict(zip(adjectives, words, strict=False))}
        return values

    @model_validator(mode="after")
    def _check_words(self) -> Self:
        known = [*ADJECTIVES[self.measure], *COLOURS, *SHAPES, "object"]
        require_known("word", self.words, known)
        meanings: dict[str, str] = {}
        for word in known:
            text = " ".join(tokenize_sentence(self.words.get(word, word)))
            if (other := meanings.setdefault(text, word)) != word:
                raise InputError(f"'{text}' would mean both {other} and {word}; change one")
        return self

    @property
    def is_english(self) -> bool:
        return self == Scale(measure=self.measure)

    @property
    def adjectives(self) -> list[str]:
        return [self.words.get(word, word).lower() for word in ADJECTIVES[self.measure][:2]]

    @property
    def title(self) -> str:
        positive, negative = self.adjectives
        return f"“{positive.capitalize()}” and “{negative}”"

    def substitute(self, word: str) -> str:
        """Return this measure's counterpart of an adjective, shape or colour of the area scale."""
        adjectives = dict(zip(ADJECTIVES["area"], ADJECTIVES[self.measure], strict=True))
        return (adjectives | SUBSTITUTES.get(self.measure, {})).get(word, word)

    def format_sentence(self, parts: tuple[str, ...], with_adjective: bool = True) -> str:
        words = {name: self.words.get(each, each) for name, each in zip(PARTS, parts, strict=True)}
        template = self.superlative_template if parts[2] in SUPERLATIVES else self.template
        return " ".join(
            template.format(**words | ({} if with_adjective else {"adjective": ""})).split()
        )


PUBLISHED_SCALE = Scale()
