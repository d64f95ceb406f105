"""Colours as arrays whose last axis is red, green and blue."""

import numpy as np


def compute_brightness(colours: np.ndarray) -> np.ndarray:
    """NumPy's `max` is slow over so short an axis."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
