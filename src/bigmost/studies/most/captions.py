"""Captions: their logical form, their English, and their truth in a scene."""

import re
from dataclasses import dataclass

import numpy as np

from bigmost.base.errors import InputError
from bigmost.base.lexicon import COLOURS, SHAPES, tokenize_sentence
from bigmost.scenes.records import COLOUR_CODE, SHAPE_CODE, is_occupied
from bigmost.studies.most.quantifiers import QUANTIFIERS, Quantifier

PLURALS = {noun: noun + ("es" if noun == "cross" else "s") for noun in (*SHAPES, "shape")}
SINGULARS = {form: noun for noun, plural in PLURALS.items() for form in (noun, plural)}

_PREDICATE_PATTERN = rf"(?:({'|'.join(COLOURS)})\b ?)?({'|'.join(SINGULARS)})?"
_CAPTION_PATTERN = re.compile(
    rf"({'|'.join(QUANTIFIERS)}) (?:of )?(?:the )?{_PREDICATE_PATTERN} "
    rf"(?:is|are) (?:an? )?{_PREDICATE_PATTERN}"
)


@dataclass(frozen=True)
class Predicate:
    """The objects of a colour, of a shape, or of both; with neither, all objects."""

    colour: str | None = None
    shape: str | None = None

    def match_objects(self, objects: np.ndarray) -> np.ndarray:
        result = is_occupied(objects)
        if self.colour:
            result &= objects["colour"] == COLOUR_CODE[self.colour]
        if self.shape:
            result &= objects["shape"] == SHAPE_CODE[self.shape]
        return result

    def format_noun_phrase(self, singular: bool) -> str:
        noun = self.shape or "shape"
        return " ".join(filter(None, [self.colour, noun if singular else PLURALS[noun]]))


@dataclass(frozen=True)
class Caption:
    quantifier: Quantifier
    restrictor: Predicate
    body: Predicate

    def __str__(self) -> str:
        singular = self.quantifier.is_singular
        body = self.body.format_noun_phrase(singular) if self.body.shape else str(self.body.colour)
        if singular and self.body.shape:
            body = f"{'an' if body[0] in 'aeiou' else 'a'} {body}"
        subject = f"{self.quantifier.phrase} {self.restrictor.format_noun_phrase(singular)}"
        return f"{subject[0].upper()}{subject[1:]} {'is' if singular else 'are'} {body}."

    def count_objects(self, scenes: np.ndarray) -> np.ndarray:
        """Count, in each scene, the objects that match the restrictor, and also the body."""
        restricted = self.restrictor.match_objects(scenes)
        return np.stack([restricted, restricted & self.body.match_objects(scenes)], axis=1).sum(
            axis=2
        )

    def evaluate_truth(self, scenes: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(self.count_objects(scenes), axis=0, return_inverse=True)
        return np.array([self.quantifier.is_true(*counts) for counts in distinct.tolist()])[inverse]


def parse_caption(sentence: str) -> Caption:
    match = _CAPTION_PATTERN.fullmatch(" ".join(tokenize_sentence(sentence)))
    if not match or not match[3]:
        raise InputError(f"'{sentence}' is not like 'More than half the red shapes are squares.'")
    return Caption(
        QUANTIFIERS[match[1]],
        _parse_predicate(match[2], match[3]),
        _parse_predicate(match[4], match[5]),
    )


def _parse_predicate(colour: str | None, noun: str | None) -> Predicate:
    shape = SINGULARS[noun or "shape"]
    return Predicate(colour, None if shape == "shape" else shape)
