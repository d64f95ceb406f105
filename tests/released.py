"""Released example images, beside the scenes that they show."""

import numpy as np
import pandas as pd

from bigmost.scenes.records import SHAPE_CODE, concatenate_scenes
from bigmost.scenes.render import render_scenes
from bigmost.studies.most.shapeworld import read_directory
from bigmost.studies.size.objects import QUARTER_TURN
from bigmost.studies.size.released import read_captioned
from bigmost.vision.image_files import read_images


def load_images(directory, names, side):
    return np.concatenate([image for _, image in sorted(read_images(directory, names, side))])


def compute_foreground_iou(a, b, threshold=127):
    """Return each pair of images' intersection over union."""
    a, b = a.max(axis=3) > threshold, b.max(axis=3) > threshold
    return (a & b).sum(axis=(1, 2)) / (a | b).sum(axis=(1, 2))


def load_example_scenes(directory, side):
    """Return MALeViC's example scenes, with triangles turned as in the images."""
    parts = [read_captioned(path) for path in sorted(directory.glob("annotations_*.json"))]
    scenes = concatenate_scenes([scenes for scenes, _ in parts])
    examples = pd.concat([examples for _, examples in parts], ignore_index=True)
    examples["scene"], names = pd.factorize(examples["picture"])
    images = load_images(directory, names, side)
    for scene, slot in zip(*np.nonzero(scenes["shape"] == SHAPE_CODE["triangle"]), strict=True):
        both = scenes[[scene, scene], slot]
        shift = both["half_height"][1] * (1 if both["rotation"][1] else -1)
        both["x"][1] += shift
        both["y"][1] -= shift
        both["rotation"][1] = QUARTER_TURN - both["rotation"][1]
        scenes[scene, slot] = both[
            compute_foreground_iou(render_scenes(both[:, None], side), images[[scene]]).argmax()
        ]
    return scenes, examples, images


def load_shapeworld_pairs(directory):
    """Return our drawing and ShapeWorld's. Theirs has a margin of two pixels in 100."""
    scenes, examples = read_directory(directory)
    for name in ("x", "y", "half_width", "half_height"):
        scenes[name] = scenes[name] * 0.96 + 0.02 * (name in "xy")
    return render_scenes(scenes, 100), load_images(directory, examples["picture"].unique(), 100)
