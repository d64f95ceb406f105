"""Read ShapeWorld's own files (Kuhnle, github.com/AlexKuhnle/ShapeWorld)."""

from pathlib import Path

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.files import read_json, wrap_read_errors
from bigmost.scenes.records import COLOUR_CODE, SHAPE_CODE, create_empty_scenes
from bigmost.studies.most.captions import parse_caption
from bigmost.studies.most.quantifiers import UNPARSED
from bigmost.studies.most.shapeworld_files import RESTORE_HINT, ShapeWorldDirectory


def read_directory(path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the scenes, if they are recorded, and the examples with ShapeWorld's labels."""
    directory = ShapeWorldDirectory(path)
    sentences = [sentence for captions in directory.sentences for sentence in captions]
    scene = np.repeat(np.arange(len(directory.answers)), [*map(len, directory.answers)])
    examples = pd.DataFrame(
        {
            "item": np.arange(len(scene)),
            "scene": scene,
            "sentence": sentences,
            "answer": np.concatenate(directory.answers),
            "quantifier": [_parse_quantifier(sentence) for sentence in sentences],
            "picture": [directory.images[i].name if directory.images else "" for i in scene],
            "split": np.array(directory.list_splits())[scene],
        }
    )
    scenes = _read_worlds(directory) if directory.worlds.exists() else create_empty_scenes(0, 0)
    return scenes, examples


def _parse_quantifier(sentence: str) -> str:
    """A model can learn from any of ShapeWorld's captions, not only from those that we parse."""
    try:
        return str(parse_caption(sentence).quantifier)
    except InputError:
        return UNPARSED


def _read_worlds(directory: ShapeWorldDirectory) -> np.ndarray:
    worlds = read_json(directory.worlds, RESTORE_HINT)
    with wrap_read_errors(directory.worlds, RESTORE_HINT):
        scenes = create_empty_scenes(len(worlds), max(len(world["entities"]) for world in worlds))
        for scene, world in zip(scenes, worlds, strict=True):
            for slot, entity in enumerate(world["entities"]):
                shape, colour = entity["shape"], entity["color"]
                scene[slot] = (
                    SHAPE_CODE[shape["name"]],
                    COLOUR_CODE[colour["name"]],
                    colour["shade"],
                    entity["center"]["x"],
                    entity["center"]["y"],
                    shape["size"]["x"],
                    shape["size"]["y"],
                    entity["rotation"],
                )
    return scenes
