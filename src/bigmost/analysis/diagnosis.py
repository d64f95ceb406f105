"""Say, from the positive controls, whether a model fails at the format, seeing or the word."""

import pandas as pd

from bigmost.analysis.estimates import Estimate, estimate_accuracy
from bigmost.analysis.intervals import INTERVAL_COLUMNS, aggregate_over_seeds
from bigmost.analysis.respondents import summarise_probabilities
from bigmost.analysis.tables import escape_markdown

MIN_ANSWER_MASS = 0.5
CONTROL_BOUND, TEST_BOUND = 0.65, 0.6
KIND_NAMES = {
    "shape": "whether a shape is there",
    "colour": "an object's colour",
    "comparison": "which of two very different objects is bigger",
    "test": "the test",
}
COLUMNS = [
    *("model", "kind", "accuracy", *INTERVAL_COLUMNS, "auc", "yes_fraction", "answer_mass"),
    *("unbiased_accuracy", "unbiased_low", "unbiased_high", "verdict", "same_as_with_image"),
]


def score_controls(answers: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each pretrained model and kind of question."""
    rows = []
    for _, own in answers[answers["answered"]].groupby("model", sort=False):
        if (own["kind"] == "test").all():
            continue
        for kind, each in own.groupby("kind"):
            (row,) = aggregate_over_seeds(each, ["model", "kind"]).to_dict("records")
            unbiased = _estimate_unbiased_accuracy(each)
            row |= {"accuracy": row["mean"], "unbiased_accuracy": unbiased.mean}
            row |= {"unbiased_low": unbiased.low, "unbiased_high": unbiased.high}
            if kind == "blank":
                pairs = each.merge(own[own["kind"] == "test"], on=["seed", "test_set", "item"])
                row["same_as_with_image"] = (pairs["says_yes_x"] == pairs["says_yes_y"]).mean()
            else:
                bound = TEST_BOUND if kind == "test" else CONTROL_BOUND
                is_above, is_below = unbiased.low > bound, unbiased.high < bound
                row["verdict"] = "passes" if is_above else "fails" if is_below else "undecided"
            rows.append(row | summarise_probabilities(each))
    return pd.DataFrame(rows, columns=COLUMNS)


def _estimate_unbiased_accuracy(answers: pd.DataFrame) -> Estimate:
    """Say yes to the half of the questions that the prompts rank highest, as half are true."""
    ranks = answers.assign(rank=answers.groupby("seed")["probability"].rank(pct=True))
    items = ranks.groupby(["test_set", "item"]).agg(
        rank=("rank", "mean"), answer=("answer", "first")
    )
    is_correct = (items["rank"] > items["rank"].median()) == items["answer"]
    return estimate_accuracy(is_correct.to_numpy(float)[None])


def diagnose_model(controls: pd.DataFrame) -> str:
    """Take one model's rows of `score_controls`, by kind."""
    test, verdicts = controls.loc["test"], controls["verdict"].drop(["test", "blank"])
    if test["answer_mass"] < MIN_ANSWER_MASS:
        return (
            f"fails at the format: the two answers get {test['answer_mass']:.0%} of its probability"
        )
    if test["verdict"] == "passes":
        if test["accuracy"] > TEST_BOUND:
            return "passes the test"
        return "fails at the format: it tells true from false, but nearly always gives one answer"
    if failed := [KIND_NAMES[kind] for kind in verdicts.index[verdicts == "fails"]]:
        return f"fails at seeing: it cannot tell {', or '.join(failed)}"
    if test["verdict"] == "fails" and len(verdicts) and (verdicts == "passes").all():
        return "fails at the word: it sees the objects and answers yes or no, but not the test"
    unclear = [KIND_NAMES[kind] for kind in controls.index[controls["verdict"] == "undecided"]]
    if not unclear:
        return "fails the test, and has no positive controls, since they need scene records"
    return f"has no diagnosis: it takes more items to decide {', and '.join(unclear)}"


def render_diagnoses(controls: pd.DataFrame) -> str:
    lines = []
    for model, rows in controls.groupby("model", sort=False):
        rows = rows.set_index("kind")
        template = "{unbiased_accuracy:.2f} ({unbiased_low:.2f} to {unbiased_high:.2f})"
        scores = "; ".join(
            f"{name}, {template.format(**rows.loc[kind])}"
            for kind, name in KIND_NAMES.items()
            if kind in rows.index
        )
        lines.append(
            f"- **{escape_markdown(str(model))}** {diagnose_model(rows)}. Its accuracy without its "
            f"bias toward one answer: {scores}. A blank image leaves "
            f"{rows.loc['blank', 'same_as_with_image']:.0%} of its answers unchanged.\n"
        )
    return "".join(lines)
