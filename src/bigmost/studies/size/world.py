"""The parameters of the size study's scenes and sentences."""

import operator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.fields import (
    ItemCount,
    Name,
    NonEmpty,
    Percent,
    Range,
    Section,
    Seed,
    restrict_to,
)
from bigmost.studies.size.scales import PUBLISHED_SCALE, Scale

CANVAS = 1024
SHAPES = ("circle", "rectangle", "square", "triangle")
COLOURS = ("red", "blue", "yellow", "white", "green", "magenta", "cyan")
PAIRS = [f"{adjective} {shape}" for shape in SHAPES for adjective in ("big", "small")]
PROBED_TESTS = ("seen", "unseen")
SHORTCUTS = ["largest-of-shape", "scene-threshold", "absolute-size"]
RULES = ["mean-k", *SHORTCUTS]
"""The rules that answer from scene records, with no model."""
AREA_RULE = "area-threshold"
"""A further rule for the other measures, on which it shows that area is no cue."""
Shape = Annotated[str, restrict_to("shape", SHAPES)]
Task = Literal["SUP1", "POS1", "POS", "SET+POS"]


class World(Section):
    shapes: NonEmpty[Shape]
    """From circle, rectangle, square and triangle."""
    colours: NonEmpty[Annotated[str, restrict_to("colour", COLOURS)]]
    """From red, blue, yellow, white, green, magenta and cyan."""
    radii: Annotated[NonEmpty[Annotated[int, Field(ge=4, le=CANVAS // 4)]], Field(min_length=3)]
    """In pixels of a canvas of 1024. A target never has the minimum or maximum."""
    objects: Range[Annotated[int, Field(ge=3, le=30)]]
    """The minimum and maximum number of objects in a scene."""
    k_mean: Annotated[float, Field(gt=0, lt=1)]
    """Mean of k, the top fraction of the range of areas that counts as big."""
    k_sd: Annotated[float, Field(ge=0, le=0.5)]
    """Its standard deviation from scene to scene."""
    expected_pairs: NonEmpty[Annotated[str, restrict_to("pair", PAIRS)]]
    """The adjective that each shape has in setting A."""

    def list_adjectives(self, shape: str, pairs: str) -> list[str]:
        """Return the adjectives that go with a shape among `expected`, `unexpected` or `all`."""
        return [
            adjective
            for adjective in ("big", "small")
            if pairs == "all"
            or (f"{adjective} {shape}" in self.expected_pairs) == (pairs == "expected")
        ]

    def count_classes(self, pairs: str) -> int:
        """Return how many combinations there are of shape, adjective, colour and answer."""
        return sum(len(self.list_adjectives(s, pairs)) for s in self.shapes) * len(self.colours) * 2

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        for shape in self.shapes:
            if len(self.list_adjectives(shape, "expected")) != 1:
                raise InputError(
                    f"expected_pairs must hold exactly one of 'big {shape}' and 'small {shape}'"
                )
        if len(self.colours) < 2:
            raise InputError(
                f"colours is {self.colours}, but at least two are needed to identify a target"
            )
        return self


class Source(Section):
    task: Task = "SET+POS"
    """SUP1, POS1, POS or SET+POS."""
    pairs: Literal["expected", "unexpected", "all"] = "all"
    """The adjective–noun pairs that occur."""
    released: str | None = None
    """Where the authors' version lies within `size.malevic.path`."""


class TestSet(Source):
    items: ItemCount
    """How many."""
    hard: bool = False
    """The target is neither the largest nor the smallest of its reference set."""
    matched: Annotated[bool, Field(exclude_if=operator.not_)] = False
    """Big and small targets are matched in pairs on the shortcut rules, which then score 0.5."""

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.hard and self.task == "SUP1":
            raise InputError("hard is true, but a SUP1 target is an extreme")
        if self.matched and not (self.hard and self.task == "SET+POS"):
            raise InputError("matched needs 'hard: true' and 'task: SET+POS'")
        return self


class Setting(Section):
    dataset: Name = "8K"
    """The scenes and sentences to start from."""
    unexpected_percent: Percent = 0
    """Percent of the items that have both adjective and answer flipped."""
    shapes: NonEmpty[str] | None = None
    """Flip only items of these shapes. Such a setting is reported outside Table 1."""
    released: str | None = None
    """The letter of the authors' file for this setting."""


class Split(TestSet):
    """All that determines one generated pool."""

    name: str
    seed: Seed
    world: World
    scale: Annotated[Scale, Field(exclude_if=lambda scale: scale == PUBLISHED_SCALE)] = (
        PUBLISHED_SCALE
    )
