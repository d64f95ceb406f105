"""The parameters of the "most" study's scenes and stimuli."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from bigmost.base.errors import InputError
from bigmost.base.lexicon import COLOURS, SHAPES
from bigmost.config.fields import NonEmpty, Range, Section, Seed, restrict_to
from bigmost.studies.most.quantifiers import TESTED, QuantifierReference

MAX_OBJECTS = 40
TEST_CLASSES = 16
"""Quantifier × group named × contrast × whether the larger group has the greater area."""
Layout = Literal["random", "paired", "partitioned"]
Control = Literal["size", "area", "mixed"]
Contrast = Literal["colour", "shape"]
CONTRASTS: list[Contrast] = ["colour", "shape"]
FORMS = ["colour", "shape", "colour-and-shape", "shape-of-colour", "colour-of-shape"]
Overlap = Annotated[float, Field(ge=0, le=0.5)]


def parse_ratio(ratio: str) -> tuple[int, int]:
    fewer, more = ratio.split(":")
    return int(fewer), int(more)


def _normalise_ratio(raw_value: Any) -> str:
    if not re.fullmatch(r"\s*[0-9]+\s*:\s*[0-9]+\s*", str(raw_value)):
        raise InputError(f'{raw_value!r} is not a ratio; write it like "7:8", and put it in quotes')
    fewer, more = sorted(parse_ratio(raw_value))
    if not 0 < fewer < more or fewer + more > MAX_OBJECTS:
        raise InputError(
            f"'{raw_value}' must be two different counts above 0, with a sum up to {MAX_OBJECTS}"
        )
    return f"{fewer}:{more}"


Ratio = Annotated[str, BeforeValidator(_normalise_ratio)]


class World(Section):
    shapes: Annotated[NonEmpty[Annotated[str, restrict_to("shape", SHAPES)]], Field(min_length=2)]
    """From square, rectangle, triangle, pentagon, cross, circle, semicircle and ellipse."""
    colours: Annotated[
        NonEmpty[Annotated[str, restrict_to("colour", COLOURS)]], Field(min_length=2)
    ]
    """From red, green, blue, yellow, magenta, cyan, white and gray."""
    objects: Range[Annotated[int, Field(ge=1, le=MAX_OBJECTS)]]
    """The minimum and maximum number of objects in a training scene."""
    widths: Range[Annotated[float, Field(ge=0.03, le=0.7)]]
    """The range of an object's width, as a fraction of the canvas."""
    shade: Annotated[float, Field(ge=0, le=0.9)]
    """Colours move up to this fraction of the way to white or to black."""
    grouping: Annotated[float, Field(ge=0, le=100)]
    """Each shape and colour starts a scene with weight 1, and gains this much when drawn."""


class TrainingScenes(Section):
    """All that determines a pool of training or validation scenes."""

    name: str
    seed: Seed
    world: World
    count: int
    overlap: Overlap


class Stimuli(Section):
    """All that determines the test stimuli."""

    seed: Seed
    world: World
    ratios: list[Ratio]
    weber_ratios: list[Ratio]
    layouts: list[Layout]
    controls: list[Control]
    items: int
    quantifiers: Annotated[tuple[QuantifierReference, ...], Field(exclude_if=TESTED.__eq__)] = (
        TESTED
    )
    contrasts: Annotated[list[Contrast], Field(exclude_if=CONTRASTS.__eq__)] = CONTRASTS
