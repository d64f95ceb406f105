"""Released data that is incomplete, ambiguous or leaky is refused while the experiment loads."""

import shutil

import pytest
from PIL import Image

from bigmost.base.errors import InputError
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.studies.most.shapeworld import read_directory
from tests.fixtures import COMPOSITIONAL, write_archive, write_malevic_split, write_shapeworld

IMAGES = "images/set-pos-compositional-train"


def replace_text(path, old, new, count=-1):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, count))


@pytest.fixture(scope="module")
def originals(config, tmp_path_factory):
    root = tmp_path_factory.mktemp("released")
    contents = ["directory", "annotations"]
    write_malevic_split(
        root, COMPOSITIONAL, "train", config.size.scenes, contents=contents, pairs="expected"
    )
    write_shapeworld(root / "train", config.most.scenes, count=200)
    write_shapeworld(root / "test", config.most.scenes, count=10, seed=8)
    return root


@pytest.fixture
def root(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "data")


def load_malevic_pool(root):
    size = {"settings": ["A"], "malevic": {"path": str(root), "splits": ["train"]}}
    experiment = Experiment(load_config(overrides={"preset": "smoke", "size": size}))
    return experiment.studies["size"].settings["A"].train.pool


def test_the_documented_images_are_read_whatever_lies_beside_them(root):
    images = root / COMPOSITIONAL / IMAGES
    for name in ("a-train", "train"):
        shutil.copytree(images, images.with_name(name))
    for name in ("._0.png", "notes.txt", "0 copy.png"):
        (images / name).touch()
    assert load_malevic_pool(root).image_files.path == images


def test_an_unpacked_archive_is_read_from_its_own_directory(root):
    images = root / COMPOSITIONAL / IMAGES
    images.rename(root / "moved")
    (images / "__MACOSX").mkdir(parents=True)
    (root / "moved").rename(images / "train")
    assert load_malevic_pool(root).image_files.path == images / "train"


def move_image_aside(directory):
    (directory / IMAGES / "thumbnails").mkdir()
    (directory / IMAGES / "3.png").rename(directory / IMAGES / "thumbnails/3.png")


def archive_two_copies(directory):
    shutil.rmtree(directory / IMAGES)
    files = {f"{name}/{n}.png": b"" for name in ("large", "small") for n in range(40)}
    write_archive(directory / f"{IMAGES}.tar.gz", files)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (move_image_aside, r"39 images for 40 labelled scenes, and 3\.png is missing"),
        (lambda d: (d / IMAGES / "40.png").touch(), r"41 images for 40 .* such as 40\.png"),
        (lambda d: (d / IMAGES / "3.png").rename(d / IMAGES / "3.bmp"), r"3\.png is missing"),
        (lambda d: (d / IMAGES).rename(d / "images/old-train"), "old-train may hold the images"),
        (archive_two_copies, "80 images for 40"),
        (
            lambda d: replace_text(d / "dataset/train.json", "red", "mauve", 1),
            r"train\.json, line 1: unknown colour 'mauve'",
        ),
        (
            lambda d: replace_text(d / "dataset/train.json", '"yes"', '"nan"', 1),
            r"train\.json, line 1: the answer 'nan'",
        ),
        (lambda d: replace_text(d / "dataset/train.json", "red", "blue"), "sentences use 'red'"),
    ],
)
def test_a_defective_malevic_split_is_rejected(root, change, message):
    change(root / COMPOSITIONAL)
    with pytest.raises(InputError, match=message):
        load_malevic_pool(root)


def load_shapeworld_pool(root):
    sets = {"training_sets": {"x": str(root / "train")}, "test_sets": {"y": str(root / "test")}}
    most = {"training_sets": ["x"], "shapeworld": sets}
    experiment = Experiment(load_config(overrides={"preset": "smoke", "most": most}))
    return experiment.studies["most"].released_pools["x"]


def test_shapeworld_bitmaps_are_read_and_a_repeated_image_stays_in_one_split(root):
    shutil.copy(root / "train/world-1.png", root / "train/world-5.png")
    for path in list(root.glob("train/*.png")):
        Image.open(path).save(path.with_suffix(".bmp"))
        path.unlink()
    assert len(load_shapeworld_pool(root).image_files.members) == 200
    examples = read_directory(root / "train")[1].drop_duplicates("scene").set_index("picture")
    assert examples["split"][["world-5.bmp", "world-10.bmp"]].tolist() == ["train", "validation"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda d: shutil.copytree(d / "train", d / "test", dirs_exist_ok=True),
            "share 200 scenes",
        ),
        (lambda d: shutil.copy(d / "train/world-7.png", d / "test/world-2.png"), "share 1 scenes"),
        (lambda d: (d / "test/world-4.png").unlink(), r"world-4\.png is missing"),
        (lambda d: (d / "test/world-10.png").touch(), "11 images for 10 labelled scenes"),
        (lambda d: replace_text(d / "test/agreement.txt", "0.0", "nan", 1), r"line \d: 'nan' is"),
        (lambda d: replace_text(d / "test/caption.txt", "\n\n", "\n", 1), "as many of both"),
        (lambda d: replace_text(d / "train/caption.txt", "cyan", "red"), "sentences use 'cyan'"),
    ],
)
def test_defective_or_leaky_shapeworld_sets_are_rejected(root, change, message):
    change(root)
    with pytest.raises(InputError, match=message):
        load_shapeworld_pool(root)
