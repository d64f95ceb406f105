"""Judge a claim by whether the interval of a measured quantity clears a bound."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.estimates import Estimate
from bigmost.analysis.intervals import ESTIMATE_COLUMNS
from bigmost.analysis.predictions import build_score_matrix
from bigmost.analysis.tables import escape_markdown

CHANCE = 0.5
MIN_EFFECT = 0.02
"""The smallest difference in accuracy that counts as an effect."""
SINGLE_SEED_MARGIN = 0.05
"""An interval over items alone omits the variation between runs, so it must clear by this much."""
COLUMNS = ["claim", "model", "source", "verdict", "statement", "evidence", "bound", "published"]


class NotEvaluatedError(Exception):
    """The results cannot test the claim. The message says why."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    name: str
    model: str | None
    statement: str
    quantity: str
    measure: Callable[[], Estimate]
    bound: float
    is_above: bool = True
    """The claim is that the quantity is above `bound`, and not below it."""
    is_published: bool = True
    published: float = np.nan
    """The quantity, computed from the published numbers."""
    explain: Callable[[], str] = str


def select_rows(predictions: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """Select the rows in which each column has its value, or one of a list of values."""
    selected, names = np.ones(len(predictions), dtype=bool), []
    for column, value in where.items():
        values = value if isinstance(value, list) else [value]
        selected &= predictions[column].isin(values).to_numpy()
        names.append(f"{column.replace('_', ' ')} {' or '.join(map(str, values))}")
        if not selected.any():
            raise NotEvaluatedError(f"This experiment has no results for {', '.join(names)}")
    return predictions[selected]


def select_scores(predictions: pd.DataFrame, value: str = "correct", **where: Any) -> np.ndarray:
    return build_score_matrix(select_rows(predictions, **where), value)


def judge_estimate(estimate: Estimate, bound: float, is_above: bool) -> str:
    margin = SINGLE_SEED_MARGIN * (estimate.n_seeds == 1)
    if estimate.low - margin > bound:
        return "holds" if is_above else "fails"
    if estimate.high + margin < bound:
        return "fails" if is_above else "holds"
    return "undecided"


def evaluate_claims(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [
        {"claim": claim.name, "source": "paper" if claim.is_published else "bigmost"}
        | vars(claim)
        | _evaluate_claim(claim)
        for claim in claims
    ]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "mean", "n_seeds", *ESTIMATE_COLUMNS])
    return table.rename(columns={"mean": "estimate"})


def _evaluate_claim(claim: Claim) -> dict[str, Any]:
    try:
        if claim.model is None:
            raise NotEvaluatedError("This experiment has no reference model")
        estimate = claim.measure()
    except NotEvaluatedError as error:
        return {"verdict": "not evaluated", "evidence": f"{error}."}
    evidence = (
        f"{claim.quantity} is {estimate.mean:.3f}, with a 95 % interval of {estimate.low:.3f} to "
        f"{estimate.high:.3f} over {estimate.items:,} items"
    )
    evidence += f" and {estimate.n_seeds} seeds." if estimate.n_seeds > 1 else " alone (one seed)."
    evidence += f" The claim needs {'more' if claim.is_above else 'less'} than {claim.bound:g}"
    evidence += f", by {SINGLE_SEED_MARGIN} with one seed." if estimate.n_seeds == 1 else "."
    evidence += f" Published: {claim.published:.2f}." * bool(np.isfinite(claim.published))
    return estimate.to_columns() | {
        "verdict": judge_estimate(estimate, claim.bound, claim.is_above),
        "evidence": f"{evidence} {claim.explain()}".strip(),
    }


def render_claims(claims: pd.DataFrame, title: str, note: str) -> str:
    lines = [
        f"- **{row.verdict}** ({escape_markdown(str(row.model))}): "
        + escape_markdown(f"{row.statement} {row.evidence}")
        for row in claims.fillna({"model": "no model"}).itertuples()
    ]
    return "\n".join([f"# {title}", "", note, "", *lines, ""])
