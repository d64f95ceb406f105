"""Overwrite a project's cached size images with ones drawn at the authors' resolution and resized.

Run it in a scratch project, after `snakemake --until draw_images`.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bigmost.scenes.records import read_scenes
from bigmost.scenes.render import render_scenes
from bigmost.specs import paths
from bigmost.vision.store import write_array

RELEASED_PIXELS = 1478


def draw_and_resize(scene: np.ndarray, pixels: int) -> np.ndarray:
    image = Image.fromarray(render_scenes(scene[None], RELEASED_PIXELS)[0])
    return np.asarray(image.resize((pixels, pixels), Image.Resampling.BICUBIC))[None]


if __name__ == "__main__":
    with ProcessPoolExecutor() as executor:
        for path in sorted(Path().glob(paths.IMAGES.format(pool="size-*", images="*.npy"))):
            scenes = read_scenes(paths.SCENES.format(pool=path.parents[1].name))
            draw = partial(draw_and_resize, pixels=np.load(path, mmap_mode="r").shape[1])
            write_array(enumerate(executor.map(draw, scenes, chunksize=16)), len(scenes), path)
