"""The poster's claims, and two of our own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.claims import MIN_EFFECT, Claim, NotEvaluatedError, select_rows, select_scores
from bigmost.analysis.estimates import (
    Estimate,
    estimate_accuracy,
    estimate_difference,
    estimate_statistic,
)
from bigmost.analysis.predictions import iterate_score_matrices
from bigmost.studies.most import poster, weber
from bigmost.studies.most.cues import CUE_COLUMNS, add_cue_results
from bigmost.studies.most.world import parse_ratio

LEARNED_ACCURACY = 0.85
MIN_STRATEGY_ACCURACY = 0.6
MAX_AREA_EFFECT = 0.1


@dataclass(frozen=True)
class Measurements:
    """The quantities of the claims, for one model. Its training sets are averaged."""

    model: str | None
    pools_by_max: bool
    stimuli: pd.DataFrame

    def select_rows(self) -> pd.DataFrame:
        return poster.select_poster_controls(select_rows(self.stimuli, model=self.model))

    def measure_accuracy(self) -> Estimate:
        return estimate_accuracy(select_scores(self.select_rows(), ratio="all"))

    def select_learned_rows(self) -> pd.DataFrame:
        if estimate_accuracy(select_scores(self.select_rows())).low <= MIN_STRATEGY_ACCURACY:
            raise NotEvaluatedError(f"Its accuracy is not clearly above {MIN_STRATEGY_ACCURACY}")
        return self.select_rows()

    def select_strategy_rows(self) -> pd.DataFrame:
        if not self.pools_by_max:
            raise NotEvaluatedError(
                "It does not pool by the maximum as the poster’s model does, and other pooling "
                "builds in the summing that is under test"
            )
        return self.select_learned_rows()

    def measure_gain(self, column: str, level: str, baseline: str) -> Estimate:
        """Sets are independent, so complete ones may be paired by index."""
        if level == baseline:
            raise NotEvaluatedError(f"This experiment tests only one {column}")
        rows = self.select_strategy_rows() if column == "layout" else self.select_learned_rows()
        scores, base = (select_scores(rows, **{column: each}) for each in (level, baseline))
        if column == "layout" and np.nanmean(base) > 1 - MIN_EFFECT:
            raise NotEvaluatedError("Its accuracy on random layouts leaves no room for a gain")
        if scores.shape == base.shape and not np.isnan(scores + base).any():
            return estimate_difference(scores, base)
        cells = dict(iterate_score_matrices(rows, [column], shared_axis="seed"))
        return estimate_statistic([cells[level,], cells[baseline,]], lambda a: a[:, 0] - a[:, 1])

    def _prepare_curves(self) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
        counts, cells = weber.split_by_counts(self.select_strategy_rows())
        signals = weber.compute_signals(counts.reshape(-1, 2))
        if len(counts) < 4 or len(set(signals["difference"])) < 2:
            raise NotEvaluatedError(
                "Telling the ratio from the number of objects takes four pairs of counts, and two "
                "differences between them; see most.weber_ratios"
            )
        return signals, cells

    def measure_ratio_advantage(self) -> Estimate:
        signals, cells = self._prepare_curves()

        def compute_advantage(accuracy: np.ndarray) -> np.ndarray:
            errors = {name: weber.fit_curve(each, accuracy)[2] for name, each in signals.items()}
            ratio_error = errors.pop("ratio")
            return np.min([*errors.values()], axis=0) - ratio_error

        return estimate_statistic(cells, compute_advantage)

    def describe_curves(self) -> str:
        signals, cells = self._prepare_curves()
        accuracy = weber.compute_accuracies(cells)
        errors = sorted(
            (weber.fit_curve(each, accuracy)[2], name) for name, each in signals.items()
        )
        return f"Errors, best first: {'; '.join(f'{name} {error:.3f}' for error, name in errors)}."

    def measure_gain_over_cues(self, ratio: str) -> Estimate:
        rows = select_rows(self.stimuli, model=self.model, control="mixed", ratio=ratio)
        rows = add_cue_results(rows)
        best_cue = str(rows[list(CUE_COLUMNS)].mean().idxmax())
        return estimate_difference(select_scores(rows), select_scores(rows, best_cue))

    def measure_counter_gain(self, ratio: str) -> Estimate:
        where: dict[str, Any] = {"control": "mixed", "ratio": ratio}
        counter = select_rows(self.stimuli, model="counter", **where)
        where["training_set"] = counter["training_set"].unique().tolist()
        baseline = select_scores(self.stimuli, model=self.model, **where)
        return estimate_difference(select_scores(counter), baseline)

    def get_published(self, **where: str) -> float:
        """Return the published mean over this model's cells, of those that the poster has."""
        rows = self.stimuli[self.stimuli["model"] == self.model]
        cells = rows[["training_set", "layout", "control", "ratio"]].drop_duplicates()
        cells = poster.select_poster_controls(cells).merge(poster.read_table(), how="left")
        is_selected = cells[list(where)].eq(pd.Series(where)).all(axis=1)
        return cells.loc[is_selected, "published"].mean()


def describe_quantifiers(stimuli: pd.DataFrame) -> str:
    return " and ".join(f"“{name}”" for name in sorted(set(stimuli["quantifier"]), reverse=True))


def list_claims(
    stimuli: pd.DataFrame, models: dict[str, bool], ratios: list[str], systems: Sequence[str] = ()
) -> list[Claim]:
    """`models` says, by name, whether each pools by the maximum."""
    ordered = sorted(ratios, key=lambda ratio: np.divide(*parse_ratio(ratio)))
    easy, hard = ordered[0], ordered[-1]
    judged = [Measurements(*each, stimuli) for each in models.items()]
    judged = judged or [Measurements(None, False, stimuli)]
    counter = Claim(
        name="counter",
        model=judged[-1].model,
        statement=f"The model counter does better than it at {hard}, under the mixed control.",
        quantity="The difference in accuracy",
        measure=partial(judged[-1].measure_counter_gain, hard),
        bound=MIN_EFFECT,
        is_published=False,
    )
    # Nothing is built into a system that would prejudge its strategy.
    judged += [Measurements(system, True, stimuli) for system in systems]
    return [*(claim for each in judged for claim in _list_model_claims(each, easy, hard)), counter]


def _list_model_claims(measured: Measurements, easy: str, hard: str) -> list[Claim]:
    create_claim = partial(Claim, model=measured.model, bound=MIN_EFFECT)

    def compare_levels(column: str, level: str, baseline: str) -> dict[str, Any]:
        published = [measured.get_published(**{column: each}) for each in (level, baseline)]
        return {
            "quantity": f"Accuracy with {column} {level} minus that with {baseline}",
            "measure": partial(measured.measure_gain, column, level, baseline),
            "published": published[0] - published[1],
        }

    return [
        create_claim(
            name="learning",
            statement=f"It learns {describe_quantifiers(measured.stimuli)}.",
            quantity="Accuracy on the sets that mix all ratios",
            measure=measured.measure_accuracy,
            bound=LEARNED_ACCURACY,
            published=measured.get_published(ratio="all"),
        ),
        create_claim(
            name="ratio-effect",
            statement=f"Accuracy falls from {easy} to {hard}.",
            **compare_levels("ratio", easy, hard),
        ),
        create_claim(
            name="pairing",
            statement="Laying the objects out in pairs does not help.",
            is_above=False,
            **compare_levels("layout", "paired", "random"),
        ),
        create_claim(
            name="estimation",
            statement="Accuracy follows the ratio, not the difference or the number of objects.",
            quantity="The best other curve’s error minus the ratio curve’s",
            measure=measured.measure_ratio_advantage,
            bound=0,
            explain=measured.describe_curves,
        ),
        create_claim(
            name="area",
            statement="It does not rely on total area.",
            bound=MAX_AREA_EFFECT,
            is_above=False,
            **compare_levels("control", "size", "area"),
        ),
        create_claim(
            name="cues",
            statement=f"At {hard}, it needs no cue of area, contour, convex hull or object size.",
            quantity="Its gain over the best such rule under the mixed control",
            measure=partial(measured.measure_gain_over_cues, hard),
            is_published=False,
        ),
    ]
