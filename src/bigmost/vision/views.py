"""Views of a training scene: its flips and rotations, with colours permuted in image and sentence.

View 0 is the scene itself. Row `scene * views + view` of a pool's features holds each view.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bigmost.base.lexicon import RGB, tokenize_sentence
from bigmost.base.seeding import create_rng
from bigmost.vision.colours import compute_brightness

CHANNEL_BITS = np.array([1, 2, 4], dtype=np.uint8)


def sample_colour_permutations(scenes: int, views: int, colours: int) -> np.ndarray:
    """Return, with axes (scene, view, colour), the colour that each becomes.

    A scene's permutations do not depend on how many scenes follow it.
    """
    permutations = (
        create_rng(0, "views").random((scenes, views, colours), dtype=np.float32).argsort(axis=2)
    )
    permutations[:, 0] = np.arange(colours)
    return permutations


def augment_images(
    images: np.ndarray, permutations: np.ndarray, colours: Sequence[str]
) -> np.ndarray:
    """Return every view of the images. To permute `colours`, they must be saturated, on black."""
    count, views, _ = permutations.shape
    if views == 1:
        return images
    result = np.empty((count, views, *images.shape[1:]), dtype=np.uint8)
    result[:, 0] = images
    if not colours:
        for view in range(1, views):
            result[:, view] = apply_symmetry(images, view)
        return result.reshape(count * views, *images.shape[1:])
    # Each channel is either off or at the pixel's brightness, which tells the colour.
    brightness = compute_brightness(images)
    is_on = (images > brightness[..., None] // 2).view(np.uint8)
    bits = is_on[..., 0] + 2 * is_on[..., 1] + 4 * is_on[..., 2]
    palette = np.array([RGB[colour] for colour in colours], dtype=np.uint8) @ CHANNEL_BITS
    for view in range(1, views):
        recolour = np.tile(np.arange(8, dtype=np.uint8), (count, 1))
        recolour[:, palette] = palette[permutations[:, view]]
        new_bits = np.stack([table.take(old) for table, old in zip(recolour, bits, strict=True)])
        for channel in range(3):
            result[:, view, ..., channel] = apply_symmetry(
                (new_bits >> channel & 1) * brightness, view
            )
    return result.reshape(count * views, *images.shape[1:])


def apply_symmetry(images: np.ndarray, view: int) -> np.ndarray:
    """Apply one of the square's eight symmetries to the second and third axis."""
    flipped = images[:, :: -1 if view & 2 else 1, :: -1 if view & 1 else 1]
    return flipped.swapaxes(1, 2) if view & 4 else flipped


def augment_examples(
    examples: pd.DataFrame, views: int = 1, colours: Sequence[str] = ()
) -> pd.DataFrame:
    """Return `image`, `sentence` and `answer` for every view of every example."""
    scene = examples["scene"].to_numpy()
    sentences = examples["sentence"].array
    if views > 1:
        permutations = np.array(colours)[
            sample_colour_permutations(scene.max() + 1, views, len(colours))
        ]
        position = {colour: index for index, colour in enumerate(colours)}
        sentences = [
            " ".join(permutation[position[word]] if word in position else word for word in sentence)
            for sentence, index in zip(map(tokenize_sentence, sentences), scene, strict=True)
            for permutation in permutations[index].tolist()
        ]
    return pd.DataFrame(
        {
            "image": (scene[:, None] * views + np.arange(views)).ravel(),
            "sentence": sentences,
            "answer": np.repeat(examples["answer"].to_numpy(), views),
        }
    )
