"""Score a fitted rule on items that it was not fitted to."""

import numpy as np

from bigmost.base.seeding import create_rng

FOLD_COUNT = 5


def cross_validate(is_correct: np.ndarray) -> np.ndarray:
    """Return whether each item is answered correctly by the best candidate on the other folds.

    Args:
        is_correct: Axes (candidate, item).
    """
    item_count = is_correct.shape[1]
    folds = create_rng(0, "folds").permutation(item_count) % FOLD_COUNT
    best = [is_correct[:, folds != fold].sum(axis=1).argmax() for fold in range(FOLD_COUNT)]
    return is_correct[np.take(best, folds), np.arange(item_count)]
