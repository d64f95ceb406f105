"""ShapeWorld's 72 quantifiers, those that a config defines, and their meaning."""

import operator
from fractions import Fraction
from functools import cached_property
from statistics import NormalDist
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.fields import Section, Words, restrict_to

NUMBERS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
FRACTIONS = {
    "no": Fraction(0),
    "a quarter": Fraction(1, 4),
    "a third": Fraction(1, 3),
    "half": Fraction(1, 2),
    "two thirds": Fraction(2, 3),
    "three quarters": Fraction(3, 4),
    "all": Fraction(1),
}
# Each modifier's comparison, and the quantities that it does not go with.
MODIFIERS = {
    "less than": (operator.lt, ("zero", "no")),
    "at most": (operator.le, ("zero", "no")),
    "exactly": (operator.eq, ()),
    "not": (operator.ne, ()),
    "at least": (operator.ge, ("all",)),
    "more than": (operator.gt, ("all",)),
}
THRESHOLD_LEVELS = 32
"""A scene has one of this many equally likely quantiles of each vague quantifier's threshold."""
DEVIATIONS = [NormalDist().inv_cdf((i + 0.5) / THRESHOLD_LEVELS) for i in range(THRESHOLD_LEVELS)]


def _normalise_fraction(raw_value: Any) -> str:
    """Keep 1/3 and 0.2 exact, since a scene can lie on the threshold."""
    try:
        if 0 <= (fraction := Fraction(str(raw_value).replace(" ", ""))) <= 1:
            return str(fraction)
    except ValueError, ZeroDivisionError:
        pass
    raise InputError(f"'{raw_value}' is not a fraction from 0 to 1, such as 1/3 or 0.2")


class Definition(Section):
    words: Words | None = None
    """The words before a plural noun, if they are not its name."""
    comparison: Annotated[str, restrict_to("comparison", MODIFIERS)]
    """`less than`, `at most`, `exactly`, `not`, `at least` or `more than`."""
    count: Annotated[int, Field(ge=0)] | None = None
    """Compare the number of objects that fit with this; or else"""
    fraction: Annotated[str, BeforeValidator(_normalise_fraction)] | None = None
    """their fraction of the restrictor with this, such as `1/5` or `0.2`."""
    sd: Annotated[float, Field(ge=0)] = 0
    """Above 0 it is vague: each scene's threshold is normally distributed around that amount."""

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if (self.count is None) == (self.fraction is None):
            raise InputError("give either count or fraction, and set the other to null")
        if self.sd and self.comparison in ("exactly", "not"):
            raise InputError(f"sd is {self.sd:g}, but '{self.comparison}' has no threshold")
        return self


class Quantifier(Definition):
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def quantity(self) -> str:
        """In one of ShapeWorld's, the words after the comparison."""
        return self.name.removeprefix(f"{self.comparison} ")

    @property
    def is_singular(self) -> bool:
        return self.name in QUANTIFIERS and self.quantity in ("one", "no")

    @property
    def is_vague(self) -> bool:
        return self.sd > 0

    @property
    def phrase(self) -> str:
        """The words before the restrictor."""
        return self.words or self.name

    @cached_property
    def amount(self) -> Fraction:
        return Fraction(self.fraction or self.count or 0)

    def get_amounts(
        self, restricted: int, matching: int, level: int = 0
    ) -> tuple[Fraction, Fraction | float]:
        """Return the amount in the scene, and the threshold. 0 of 0 is the fraction 0."""
        threshold = self.amount + self.sd * DEVIATIONS[level] if self.sd else self.amount
        return Fraction(matching, (self.fraction and restricted) or 1), threshold

    def is_true(self, restricted: int, matching: int, level: int = 0) -> bool:
        """Decide a caption from how many objects fit its restrictor, and also its body."""
        compare, _ = MODIFIERS[self.comparison]
        return compare(*self.get_amounts(restricted, matching, level))


def _build_quantifier(comparison: str, quantity: str) -> Quantifier:
    name, fraction = f"{comparison} {quantity}", FRACTIONS.get(quantity)
    article = " the" if quantity == "half" else " of the" * (fraction not in (None, 0, 1))
    amount = {"count": NUMBERS.get(quantity), "fraction": fraction}
    return Quantifier.model_validate(
        {"name": name, "words": name + article, "comparison": comparison} | amount
    )


QUANTIFIERS = {
    f"{modifier} {quantity}": _build_quantifier(modifier, quantity)
    for modifier, (_, excluded) in MODIFIERS.items()
    for quantity in (*NUMBERS, *FRACTIONS)
    if quantity not in excluded
}
ALWAYS_TRUE = ("at least zero", "at least no", "at most all")
UNPARSED = "other"
"""In place of the quantifier of a released caption that is outside our grammar."""
TESTED = ("more than half", "less than half")

type QuantifierReference = str | Quantifier
"""In a spec, one of ShapeWorld's is a name, and any other is its definition."""


def resolve_quantifier(reference: QuantifierReference) -> Quantifier:
    return QUANTIFIERS[reference] if isinstance(reference, str) else reference
