"""Turn setting A into B–H by flipping the adjective and answer of some items."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bigmost.base.seeding import create_rng
from bigmost.studies.size.sentences import swap_adjectives
from bigmost.studies.size.world import Setting


def apply_setting(
    examples: pd.DataFrame, setting: Setting, seed: int, stream: Sequence[str] = ()
) -> pd.DataFrame:
    """Flip the setting's fraction of items, rounded to a whole number and marked in `flipped`.

    The counts for each (shape, answer) differ by at most one.
    """
    rng = create_rng(seed, *stream)
    order = examples[["shape", "answer"]].reset_index(drop=True)
    order = order.iloc[rng.permutation(len(order))]
    if setting.shapes:
        order = order[order["shape"].isin(setting.shapes)]
    order = order.assign(turn=order.groupby(["shape", "answer"]).cumcount())
    # Sorting by shape as well gives a remainder to true and false items alike.
    round_robin = order.sort_values(["turn", "shape"], kind="stable").index
    flipped = np.zeros(len(examples), dtype=bool)
    flipped[round_robin[: round(len(order) * setting.unexpected_percent / 100)]] = True
    return swap_adjectives(examples, flipped).assign(flipped=flipped)
