"""The paper's claims, and two of our own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from bigmost.analysis.claims import CHANCE, MIN_EFFECT, Claim, select_rows, select_scores
from bigmost.analysis.estimates import Estimate, estimate_accuracy, estimate_difference
from bigmost.analysis.predictions import NO_SETTING
from bigmost.base.tabular import read_csv
from bigmost.studies.size.scales import Scale
from bigmost.studies.size.sentences import get_measure
from bigmost.studies.size.table1 import PUBLISHED
from bigmost.studies.size.world import SHORTCUTS

UNTAUGHT_PAIRS = ["big square", "small rectangle"]


@dataclass(frozen=True)
class Measurements:
    """The quantities of the claims, for the reference `model`."""

    model: str | None
    tests: pd.DataFrame
    rule_results: pd.DataFrame
    swaps: pd.DataFrame

    @property
    def scale(self) -> Scale:
        return Scale.model_validate(get_measure(self.tests))

    @property
    def untaught_pairs(self) -> list[str]:
        return [" ".join(map(self.scale.substitute, pair.split())) for pair in UNTAUGHT_PAIRS]

    def get_scores(self, setting: str, test_set: str, model: str | None = None) -> np.ndarray:
        return select_scores(
            self.tests, model=model or self.model, setting=setting, test_set=test_set
        )

    def measure_accuracy(self, setting: str, test_set: str) -> Estimate:
        return estimate_accuracy(self.get_scores(setting, test_set))

    def measure_gain(self, setting: str, baseline: str, test_set: str) -> Estimate:
        return estimate_difference(*(self.get_scores(s, test_set) for s in (setting, baseline)))

    def measure_exclusivity_gain(self) -> Estimate:
        where = {"model": self.model, "test_set": "seen"}
        changes = (select_scores(self.swaps, "changed", **where, setting=name) for name in "HA")
        return estimate_difference(*changes)

    def measure_shape_transfer(self) -> Estimate:
        rows = select_rows(self.tests, model=self.model, setting="compositional", test_set="unseen")
        rows = rows.assign(pair=rows["adjective"] + " " + rows["noun"])
        return estimate_accuracy(select_scores(rows, pair=self.untaught_pairs))

    def measure_gain_over_shortcuts(self, model: str | None, setting: str) -> Estimate:
        rows = select_rows(self.rule_results, model=model, setting=setting, test_set="matched")
        best_shortcut = str(rows[SHORTCUTS].mean().idxmax())
        return estimate_difference(select_scores(rows), select_scores(rows, best_shortcut))

    def measure_degree_gain(self) -> Estimate:
        return estimate_difference(*(self.get_scores("A", "unseen", m) for m in ("degree", None)))


def list_claims(measured: Measurements, systems: Sequence[str] = ()) -> list[Claim]:
    table1 = read_csv(PUBLISHED / "table1.csv").set_index(["setting", "test_set"])["mean"]
    text = read_csv(PUBLISHED / "text.csv")
    circle = measured.scale.substitute("circle")
    create_claim = partial(Claim, model=measured.model, bound=MIN_EFFECT)

    def claim_accuracy(name: str, statement: str, setting: str, is_above: bool) -> Claim:
        return create_claim(
            name=name,
            statement=statement,
            quantity=f"Accuracy on unseen pairs in {setting}",
            measure=partial(measured.measure_accuracy, setting, "unseen"),
            bound=CHANCE,
            is_above=is_above,
            published=table1[setting, "unseen"],
        )

    def claim_gain(name: str, statement: str, setting: str, baseline: str, test_set: str) -> Claim:
        return create_claim(
            name=name,
            statement=statement,
            quantity=f"{setting} minus {baseline} on the {test_set} test",
            measure=partial(measured.measure_gain, setting, baseline, test_set),
            published=table1[setting, test_set] - table1[baseline, test_set],
        )

    def claim_threshold(model: str | None, setting: str, subject: str) -> Claim:
        return create_claim(
            name="threshold",
            model=model,
            statement=f"{subject} applies a threshold among objects of one shape, not a shortcut.",
            quantity="Its gain over the best shortcut rule on the matched test",
            measure=partial(measured.measure_gain_over_shortcuts, model, setting),
            is_published=False,
        )

    claims = [
        claim_accuracy(
            "unseen-failure",
            "Trained on expected pairs alone, it is below chance on unseen pairs.",
            "A",
            is_above=False,
        ),
        claim_gain("few-items", "A few unexpected items help on unseen pairs.", "B", "A", "unseen"),
        claim_accuracy(
            "unseen-success",
            "With 6.4 % of unexpected items, it is above chance on unseen pairs.",
            "E",
            is_above=True,
        ),
        claim_gain("seen-decrease", "Accuracy on seen pairs drops from A to H.", "A", "H", "seen"),
        claim_gain("data-size", "Twice the data helps.", "16K", "H", "balanced"),
        create_claim(
            name="mutual-exclusivity",
            statement="Swapping the adjective changes more answers in H than in A.",
            quantity="The difference in the fraction that changes",
            measure=measured.measure_exclusivity_gain,
        ),
        create_claim(
            name="shape-transfer",
            statement=f"What {circle}s and triangles teach does not carry to other shapes.",
            quantity="Accuracy on “{}” and “{}”".format(*measured.untaught_pairs),
            measure=measured.measure_shape_transfer,
            bound=CHANCE,
            is_above=False,
            published=text.loc[text["group"].isin(UNTAUGHT_PAIRS), "published"].mean(),
        ),
        claim_threshold(measured.model, "H", "In H, it"),
        create_claim(
            name="degree",
            statement="The model degree does better than it on A’s unseen pairs.",
            quantity="The difference in accuracy",
            measure=measured.measure_degree_gain,
            is_published=False,
        ),
        *(claim_threshold(system, NO_SETTING, "It") for system in systems),
    ]
    if measured.scale.measure == "area":
        return claims
    return [replace(claim, is_published=False, published=np.nan) for claim in claims]
