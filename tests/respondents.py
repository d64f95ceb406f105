"""Simulated respondents to the "most" stimuli, whose strategies are known."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bigmost.studies.most.cues import CUE_COLUMNS

COUNTS = [(n, n + 1) for n in range(1, 11)] + [(4, 8), (4, 6), (6, 8)]
RATIOS = [f"{fewer}:{more}" for fewer, more in COUNTS[:7]]


def estimate_counts(items, w=0.15):
    return ndtr((items["more"] - items["fewer"]) / (w * np.hypot(items["more"], items["fewer"])))


def pair_objects(items):
    return ndtr((items["more"] - items["fewer"]) / np.where(items["layout"] == "paired", 0.6, 1.2))


RESPONDENTS = {
    "estimates": estimate_counts,
    "estimates, with lapses": lambda items: 0.1 + 0.8 * estimate_counts(items),
    "pairs": pair_objects,
    "pairs, with slips": lambda items: ndtr(
        (items["more"] - items["fewer"])
        / np.sqrt(items["more"] + items["fewer"])
        * np.where(items["layout"] == "paired", 4, 3)
    ),
    "worsens with clutter": lambda items: 1.04 - 0.02 * (items["more"] + items["fewer"]),
    "follows area": lambda items: 0.03 + 0.94 * (items["area_says"] == items["answer"]),
    "guesses": lambda items: 0.5,
    "is perfect": lambda items: 1,
    "is flat": lambda items: 0.8,
}


def simulate_respondent(name, seed_count=3, counts=COUNTS, model="film-max", item_count=512):
    rng, item, sets = np.random.default_rng(0), np.arange(item_count), []
    for layout, control, pair in product(
        ["random", "paired"], ["size", "area", "mixed"], [None, *counts]
    ):
        fewer, more = np.array([pair] * item_count if pair else [COUNTS[i % 7] for i in item]).T
        ratio = "{}:{}".format(*pair) if pair else "all"
        cues = dict.fromkeys(CUE_COLUMNS.values(), (item % 2 == 0) | (control == "size"))
        names = {"layout": layout, "control": control, "ratio": ratio}
        columns = {"item": item, "fewer": fewer, "more": more, "answer": True, **names, **cues}
        sets.append(pd.DataFrame(columns).assign(test_set="-".join(names.values())))
    items = pd.concat(sets, ignore_index=True).assign(
        model=model, training_set="Q-half", quantifier="more than half"
    )
    accuracy = RESPONDENTS[name](items)
    return pd.concat(
        items.assign(seed=seed, correct=rng.random(len(items)) < accuracy)
        for seed in range(seed_count)
    )
