"""Small datasets of our own making, written in the layouts of MALeViC and ShapeWorld."""

import io
import json
import tarfile

import numpy as np
from PIL import Image

from bigmost.base.seeding import create_rng
from bigmost.scenes.records import COLOUR_NAMES, SHAPE_NAMES, is_occupied
from bigmost.scenes.render import render_scenes
from bigmost.studies.most import captioning, sampling
from bigmost.studies.most.quantifiers import QUANTIFIERS
from bigmost.studies.most.world import TrainingScenes
from bigmost.studies.size.objects import compute_radii
from bigmost.studies.size.rules import describe_targets
from bigmost.studies.size.sampling import generate_split
from bigmost.studies.size.scales import OPPOSITE
from bigmost.studies.size.swaps import apply_setting
from bigmost.studies.size.world import CANVAS, Setting, Split
from bigmost.training.checkpoints import Checkpoint

COMPOSITIONAL = "data-compositional/set-pos-compositional"


def generate_size_split(world, items, name="test", seed=7, **options):
    return generate_split(Split(name=name, seed=seed, world=world, items=items, **options))


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_questions(path, examples, split):
    questions = [
        {
            "question": row.sentence,
            "answer": "yes" if row.answer else "no",
            "image_index": row.scene,
            "image_filename": f"{row.scene}.png",
            "image_filename_original": f"{split}{row.scene}.png",
            "split": "train",
        }
        for row in examples.itertuples()
    ]
    write_json(path, {"info": {}, "questions": questions})


def format_released_object(record, k):
    shape, turned = SHAPE_NAMES[record["shape"]], record["rotation"] != 0
    row, column = record["y"] * CANVAS, record["x"] * CANVAS
    if shape == "triangle":  # marked at its apex
        height = record["half_height"] * CANVAS
        row, column = (row, column + height) if turned else (row + height, column)
    rr, cc = str(int(row)), str(int(column))
    if shape == "rectangle":
        rr, cc = (rr, cc + ".0") if turned else (rr + ".0", cc)
    colour, radius = COLOUR_NAMES[record["colour"]], str(compute_radii(record))
    return {"shape": shape, "color": colour, "radius": radius, "rr": rr, "cc": cc, "k": f"{k:.4f}"}


def write_malevic_split(root, task, split, world, items=40, contents=("annotations",), **options):
    scenes, examples = generate_size_split(world, items, name=split, **options)
    directory = root / task
    write_questions(directory / "dataset" / f"{split}.json", examples, split)
    if split in ("train", "val"):
        flipped = apply_setting(examples, Setting(unexpected_percent=50), 99)
        write_questions(directory / "datasets-generalization" / f"{split}H.json", flipped, split)
    if "annotations" in contents:
        annotations = {
            str(index): [
                {},
                {
                    "objects": [
                        format_released_object(each, k) for each in scene[is_occupied(scene)]
                    ]
                },
            ]
            for index, scene, k in reversed(
                list(zip(examples["scene"], scenes, examples["k"], strict=True))
            )
        }
        write_json(directory / "annotation" / f"{split}_annotation.json", annotations)
    images = directory / "images" / f"{directory.name}-{split}"
    if "directory" in contents:
        images.mkdir(parents=True)
        for index, image in enumerate(render_scenes(scenes, 96)):
            (images / f"{index}.png").write_bytes(encode_png(image))
    if "archive" in contents:
        files = {f"{split}/{n}.png": encode_png(p) for n, p in enumerate(render_scenes(scenes, 96))}
        write_archive(images.with_name(f"{images.name}.tar.gz"), dict(sorted(files.items())))
    return scenes, examples


def write_people_release(root, world):
    """Two people follow the rule on clear cases. On the others, one always does and one never."""
    scenes, examples = generate_size_split(world, 80)
    items = describe_targets(scenes, examples).query("answer").head(8)
    results = ["partID,trial,dft,class,gtsize,partsize,accuracy"]
    for trial, item in enumerate(items.itertuples(), start=1):
        name = "borderline" if trial <= 4 else "clearcut"
        (directory := root / "exp1/stimuli" / name).mkdir(parents=True, exist_ok=True)
        (directory / f"{item.scene}.png").write_bytes(
            encode_png(render_scenes(scenes[[item.scene]], 96)[0])
        )
        caption = {
            "caption_true": item.sentence,
            "k": str(item.k),
            "dist_from_thresh:": str(abs(item.k - item.depth)),
        }
        with (directory / f"{name}_captions.txt").open("a") as captions:
            print(item.scene, [caption], sep="\t", file=captions)
        for person in (1, 2):
            size = OPPOSITE[item.adjective] if person == 2 and trial <= 4 else item.adjective
            results.append(f"p{person},{trial},0,{name},{item.adjective.upper()},{size.upper()},0")
    (root / "exp1/aggregated_data").mkdir()
    (root / "exp1/aggregated_data/exp1_results.csv").write_text("\n".join(results))
    return items


def encode_png(image):
    content = io.BytesIO()
    Image.fromarray(image).convert("RGBA").save(content, "PNG")
    return content.getvalue()


def write_archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def write_shapeworld(directory, world, count=60, images=True, seed=7):
    scenes = sampling.generate_scenes(
        TrainingScenes(name="x", seed=seed, world=world, count=count, overlap=0)
    )
    examples = captioning.sample_captions(scenes, world, list(QUANTIFIERS), 5, create_rng(7))
    worlds = [
        {
            "entities": [
                {
                    "center": {"x": x, "y": y},
                    "rotation": rotation,
                    "color": {"name": COLOUR_NAMES[colour], "shade": shade},
                    "shape": {"name": SHAPE_NAMES[shape], "size": {"x": a, "y": b}},
                }
                for shape, colour, shade, x, y, a, b, rotation in scene[is_occupied(scene)].tolist()
            ]
        }
        for scene in scenes
    ]
    write_json(directory / "world_model.json", worlds)
    lines = np.reshape([s.lower().replace(".", " .\n") for s in examples["sentence"]], (count, 5))
    (directory / "caption.txt").write_text("\n".join(map("".join, lines)))
    answers = examples["answer"].to_numpy(float).reshape(count, 5)
    (directory / "agreement.txt").write_text(
        "".join(";".join(map(str, row)) + "\n" for row in answers)
    )
    for index, image in enumerate(render_scenes(scenes, 100) if images else []):
        (directory / f"world-{index}.png").write_bytes(encode_png(image))
    return scenes, examples


class InterruptingCheckpoint(Checkpoint):
    def __init__(self, path, fingerprint, at):
        super().__init__(path, fingerprint)
        self.at = at

    def is_due(self, size):
        return True

    def save(self, state):
        if state["step"] == self.at:
            super().save(state)
            raise KeyboardInterrupt
