"""Pair big targets with small ones that no shortcut rule can tell from them."""

from collections import defaultdict

import numpy as np

from bigmost.studies.size.measures import Measure
from bigmost.studies.size.truth import compute_depths, find_reference_sets, is_big


class Matcher:
    """Holds each candidate until one with the other label and the same stratum arrives."""

    def __init__(self, k_mean: float, measure: Measure) -> None:
        self.k_mean, self.measure = k_mean, measure
        self.unmatched: dict[tuple[int, ...], list[np.void]] = defaultdict(list)

    def match_candidates(self, candidates: np.ndarray) -> np.ndarray:
        """Return the pairs that `candidates` complete, each as two consecutive rows."""
        scenes, k = candidates["scene"], candidates["k"]
        target = np.arange(len(scenes)), candidates["target"]
        value, depth = self.measure(scenes), compute_depths(scenes, True, self.measure)[target]
        is_larger = find_reference_sets(scenes, True)[target] & (value > value[target][:, None])
        strata = np.column_stack(
            [
                scenes["shape"][target],
                scenes["colour"][target],
                value[target],
                is_larger.sum(axis=1),
                is_big(compute_depths(scenes, False, self.measure)[target], k),
            ]
        ).astype(int)
        big = is_big(depth, k)
        pairs = []
        # The hidden k must not decide a label, or the true rule could not score 1.
        for index in np.flatnonzero(big == is_big(depth, self.k_mean)):
            if partners := self.unmatched[*strata[index], not big[index]]:
                pairs += [candidates[index], partners.pop()]
            else:
                self.unmatched[*strata[index], big[index]].append(candidates[index].copy())
        return np.array(pairs, dtype=candidates.dtype)
