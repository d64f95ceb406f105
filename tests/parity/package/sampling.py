import numpy as np
import pandas as pd

from bigmost.base.seeding import create_rng
from bigmost.scenes.records import COLOUR_CODE, SHAPE_CODE, create_empty_scenes


def generate_pool(seed: int, split: str, scene_count: int):
    square_counts, says_odd = create_rng(seed, split).integers((1, 0), (3, 2), (scene_count, 2)).T
    scenes = create_empty_scenes(scene_count, 2)
    scenes[:] = [
        (SHAPE_CODE["square"], COLOUR_CODE["red"], 0, x, 0.5, 0.1, 0.1, 0) for x in (0.25, 0.75)
    ]
    scenes[square_counts == 1, 1] = 0
    examples = {
        "item": range(scene_count),
        "scene": range(scene_count),
        "sentence": np.where(says_odd, "The count is odd", "The count is even"),
        "answer": square_counts % 2 == says_odd,
    }
    return scenes, pd.DataFrame(examples)
