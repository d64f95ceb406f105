"""The Python API, and its tutorial."""

import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image

import bigmost
from bigmost.locations import SHIPPED

SENTENCE = "The red circle is a big circle"


@pytest.fixture(scope="module")
def run(smoke):
    return bigmost.TrainedRun(smoke[0].directory / "results/smoke/size/runs/film/H/seed0")


def test_importing_the_package_imports_no_library():
    code = "import sys, bigmost; print(*{'numpy', 'pydantic', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_scene_follows_its_seed_and_config():
    first, again, other = (bigmost.generate_scene("most", seed) for seed in (1, 1, 2))
    assert first.render_image() == again.render_image() != other.render_image()
    tall = bigmost.generate_scene(config={"size.scale": "height"})
    _, colour, shape, _, _, adjective, _ = tall.sentence.split()
    assert adjective in ("tall", "short")
    assert tall.objects.value_counts(["colour", "shape"])[colour, shape] == 1


def test_paths_images_and_arrays_give_the_same_probabilities(run, tmp_path):
    images = [bigmost.generate_scene(seed=seed).render_image(64) for seed in range(2)]
    for index, image in enumerate(images):
        image.save(tmp_path / f"{index}.png")
    paths = sorted(tmp_path.glob("*.png"))
    expected = [run.ask(path, SENTENCE)[0] for path in paths]
    assert expected[0] != expected[1]
    for sources in (paths * 150, images, np.stack(images), np.stack(images) / 255):
        actual = run.predict_probabilities(sources, SENTENCE)
        assert actual == pytest.approx(expected * (len(sources) // 2), abs=0.01)


@pytest.mark.parametrize(
    ("images", "sentences", "message"),
    [
        ([np.zeros((3, 8, 8), np.uint8)], SENTENCE, r"shape \(3, 8, 8\)"),
        ([np.full((8, 8, 3), 200.0)], SENTENCE, "floats from 0 to 1"),
        ([Image.new("RGB", (8, 8))], [SENTENCE] * 2, "1 images, but 2 sentences"),
        ("image.png", SENTENCE, "must be a list"),
    ],
)
def test_ambiguous_images_are_refused(run, images, sentences, message):
    with pytest.raises(bigmost.InputError, match=message):
        run.predict_probabilities(images, sentences)


def test_an_embedding_does_not_depend_on_the_other_sentences(run):
    both = run.embed_sentences(["The circle", SENTENCE])
    assert both[:1] == pytest.approx(run.embed_sentences("The circle"), abs=1e-5)
    assert not np.allclose(*both)


@pytest.mark.slow
def test_the_tutorial_runs_and_its_predictions_are_the_workflows(smoke_copy):
    notebook = nbformat.read(SHIPPED / "docs/python.ipynb", as_version=4)
    checks = """
import pytest
answers = experiment.load_answers().query("model == 'film' and setting == 'H'")
stored = items.merge(answers, on=["test_set", "item"])["probability"]
assert len(stored) == 80 and abs(stored - probabilities).max() < 0.1
assert scores["table"]["mean"].item() == ((probabilities > 0.5) == items["answer"]).mean()
assert (len(dataset), images.shape) == (1000, (8, 3, 32, 32))
with pytest.raises(bigmost.InputError, match="unknown setting 'Z'"):
    experiment.load_run("film", "Z")
"""
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    nbclient.NotebookClient(notebook).execute(cwd=smoke_copy.directory)
