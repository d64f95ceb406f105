"""The settings of the "most" study."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bigmost.base.errors import InputError
from bigmost.base.lexicon import tokenize_sentence
from bigmost.config.fields import (
    MAX_ITEMS,
    Distinct,
    ItemCount,
    Name,
    NonEmpty,
    Section,
    Seed,
    Words,
    require_known,
    require_multiple,
    restrict_to,
)
from bigmost.config.study import ModelDefinition, SystemStudyConfig
from bigmost.studies.most.quantifiers import (
    FRACTIONS,
    NUMBERS,
    QUANTIFIERS,
    THRESHOLD_LEVELS,
    UNPARSED,
    Definition,
    Quantifier,
    QuantifierReference,
    resolve_quantifier,
)
from bigmost.studies.most.world import (
    CONTRASTS,
    FORMS,
    TEST_CLASSES,
    Control,
    Layout,
    Overlap,
    Ratio,
    World,
    parse_ratio,
)


def _normalise_name(name: str) -> str:
    return " ".join(name.lower().split())


QuantifierName = Annotated[Words, AfterValidator(_normalise_name)]
MAX_IMBALANCE = 0.05
"""How far from 0.5 a tested quantifier's expected fraction of true sentences may be."""


class MostModel(ModelDefinition):
    overlap: Overlap = 0
    """In its training scenes, the fraction of an object that another may cover."""


class ShapeWorld(Section):
    training_sets: dict[Name, str]
    """By name, directories of ShapeWorld's own files that `most.training_sets` may list."""
    test_sets: dict[Name, str]
    """By name, such directories to test every model on."""


class MostConfig(SystemStudyConfig):
    model_definitions: dict[Name, MostModel]  # type: ignore[assignment]
    """By name: changes to `features`, `network`, `training`; also `like`, `only`, `overlap`."""
    seeds: NonEmpty[Seed]
    """One training run for each."""
    training_sets: NonEmpty[Name]
    """The training sets to use, from `training_set_definitions` or `shapeworld.training_sets`."""
    training_set_definitions: dict[Name, NonEmpty[QuantifierName]]
    """By name, a list of quantifiers. A bare quantity stands for it with every modifier."""
    quantifier_definitions: dict[QuantifierName, Definition]
    """By name, quantifiers other than ShapeWorld's."""
    tested_quantifiers: tuple[QuantifierName, QuantifierName]
    """The two that the test stimuli use. Each must be true of one group, and not of the other."""
    caption_forms: NonEmpty[Annotated[str, restrict_to("form", FORMS)]]
    """What training captions name. The stimuli use those of `colour` and `shape` that are here."""
    train_scenes: ItemCount
    """Training scenes, shared by all training sets."""
    captions_per_scene: Annotated[int, Field(ge=1, le=64)]
    """Captions of each training scene."""
    validation_scenes: ItemCount
    """Validation scenes, with five captions each."""
    scenes: World
    ratios: NonEmpty[Ratio]
    """The table's columns. The test set `all` mixes them evenly."""
    weber_ratios: Distinct[Ratio]
    """Further ratios, tested for the Weber plot alone."""
    layouts: NonEmpty[Layout]
    """From random, paired and partitioned."""
    controls: NonEmpty[Control]
    """`size` equates mean object area, and `area` total area; `mixed` balances every cue."""
    test_items: ItemCount
    """Items in each test set, a multiple of 16."""
    shapeworld: ShapeWorld

    @property
    def stimulus_count(self) -> int:
        ratios = {"all", *self.ratios, *self.weber_ratios}
        return len(self.layouts) * len(self.controls) * len(ratios) * self.test_items

    def list_quantifiers(self, names: Sequence[str]) -> list[QuantifierReference]:
        """Return them in a fixed order. A bare quantity, such as `half`, is all its quantifiers."""
        definitions = self.quantifier_definitions
        require_known("quantifier", names, [*definitions, *QUANTIFIERS, *NUMBERS, *FRACTIONS])
        return [
            *(name for name, each in QUANTIFIERS.items() if {name, each.quantity} & set(names)),
            *(
                Quantifier(name=name, **definitions[name].model_dump())
                for name in sorted(definitions.keys() & names)
            ),
        ]

    def list_tested(self) -> list[QuantifierReference]:
        require_known(
            "quantifier", self.tested_quantifiers, [*self.quantifier_definitions, *QUANTIFIERS]
        )
        return [self.list_quantifiers([name])[0] for name in self.tested_quantifiers]

    @model_validator(mode="after")
    def _check_quantifiers(self) -> Self:
        if reserved := self.quantifier_definitions.keys() & {
            *QUANTIFIERS,
            *NUMBERS,
            *FRACTIONS,
            UNPARSED,
        }:
            raise InputError(f"'{min(reserved)}' is a reserved name of a quantifier; rename yours")
        if set(self.caption_forms).isdisjoint(CONTRASTS):
            raise InputError("caption_forms needs 'colour' or 'shape', the forms of the stimuli")
        tested = [*map(resolve_quantifier, self.list_tested())]
        for name, names in self.training_set_definitions.items():
            phrases = [resolve_quantifier(each).phrase for each in self.list_quantifiers(names)]
            if repeated := [each for each in phrases if phrases.count(each) > 1]:
                raise InputError(f"two quantifiers of {name} have the words '{repeated[0]}'")
            needed = tokenize_sentence(" ".join(each.phrase for each in tested))
            missing = set(needed) - set(tokenize_sentence(" ".join(phrases)))
            if missing and name in self.training_sets:
                raise InputError(
                    f"training_set_definitions.{name} never uses '{min(missing)}', so its model "
                    f"could not read the tests; add '{tested[0]}' and '{tested[1]}'"
                )
        for quantifier, ratio in product(tested, [*self.ratios, *self.weber_ratios]):
            sizes = parse_ratio(ratio)
            cases = product(sizes, range(THRESHOLD_LEVELS))
            fraction = fmean(quantifier.is_true(sum(sizes), *case) for case in cases)
            if abs(fraction - 0.5) > MAX_IMBALANCE:
                raise InputError(
                    f"at {ratio}, '{quantifier}' is true of {fraction:.0%} of the groups, so the "
                    "text alone would predict the answer; choose ratios and weber_ratios whose "
                    "groups lie on both sides of its threshold"
                )
        return self

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        known = [*self.training_set_definitions, *self.shapeworld.training_sets]
        limited = [name for model in self.model_definitions.values() for name in model.only or []]
        require_known("training set", [*self.training_sets, *limited], known)
        if duplicates := set(self.training_set_definitions) & set(self.shapeworld.training_sets):
            raise InputError(f"the training set '{min(duplicates)}' is defined twice; rename one")
        require_multiple("test_items", self.test_items, TEST_CLASSES)
        if self.stimulus_count > MAX_ITEMS:
            raise InputError(
                f"layouts × controls × ratios × test_items is {self.stimulus_count:,}, and the "
                f"limit is {MAX_ITEMS:,}"
            )
        if self.train_scenes * self.captions_per_scene > 8 * MAX_ITEMS:
            raise InputError(f"train_scenes × captions_per_scene may be at most {8 * MAX_ITEMS:,}")
        for name, model in self.model_definitions.items():
            if model.features.views > 1:
                raise InputError(
                    f"features.views of '{name}' must be 1, since shaded colours cannot be "
                    "permuted; use training.flips"
                )
        return self
