"""Independent random generators, each determined by a seed and a name."""

import zlib

import numpy as np


def create_rng(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng([seed, *(zlib.crc32(str(name).encode()) for name in names)])
