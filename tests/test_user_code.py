"""A user's own model files, and the staleness of results that depend on a user's files."""

import os

import pytest

from bigmost.base.errors import InputError
from bigmost.experiment.config import load_config
from tests.pages import save_example_files

OUT_OF_MEMORY_MODEL = """
import os

import torch

from bigmost.config.networks import TextOptions as NetworkOptions
from bigmost.models import text_only


class Network(text_only.Network):
    def loss(self, *batch):
        if "BIGMOST_EXCLUSIVE_GPU" not in os.environ:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return super().loss(*batch)
"""


def test_a_users_files_count_by_content_and_their_model_with_its_imports(own_project):
    project, directory = own_project, own_project.directory
    save_example_files(directory)
    (directory / "sizes.py").write_text("OUTPUTS = 1")
    (directory / "models/_shared.py").write_text("from sizes import OUTPUTS")
    project.edit_file("models/bag_of_words.py", "width, 1)", "width, OUTPUTS)")
    project.edit_file(
        "models/bag_of_words.py", "import torch", "from ._shared import OUTPUTS\nimport torch"
    )
    arguments = (
        "own",
        "--config",
        "own={model_definitions: {text-only: {network: {architecture: bag-of-words}}}}",
    )
    project.run(*arguments)

    images = directory / "config/examples/own-images"
    (images / "00.png").touch()
    assert project.count_scheduled_jobs(*arguments) == {}
    for path, old, new in (
        (directory / "sizes.py", "1", "2"),
        (images / "items.csv", ",yes", ", no"),
    ):
        text, before = path.read_text(), path.stat()
        path.write_text(text.replace(old, new, 1))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert project.count_scheduled_jobs(*arguments)["train"] == 1
        path.write_text(text)


@pytest.mark.parametrize(
    ("code", "message"),
    [("import nothing_here", "No module named"), ("class Network: ...", "NetworkOptions")],
)
def test_a_broken_model_file_is_named(tmp_path, monkeypatch, code, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/mine.py").write_text(code)
    with pytest.raises(InputError, match=rf"cannot read models/mine\.py .*{message}"):
        load_config(overrides={"size.model_definitions.text-only.network.architecture": "mine"})


def test_a_training_job_that_runs_out_of_gpu_memory_is_restarted(own_project):
    own_project.directory.joinpath("models").mkdir()
    own_project.directory.joinpath("models/greedy.py").write_text(OUT_OF_MEMORY_MODEL)
    definition = {"greedy": {"network": {"architecture": "greedy"}}}
    own = f"own={{models: [greedy], model_definitions: {definition}}}"
    output = own_project.run("own", "--config", own)
    assert "the GPU is out of memory; restarting this job" in output
    assert own_project.read_table("smoke/own/models.csv")["model"].tolist() == ["greedy"]


def test_an_image_in_two_splits_stops_the_run_before_any_job(own_project):
    rows = [f"0{n % 5}.png,red,yes,{split}" for n, split in enumerate(["train", "val", "test"] * 2)]
    path = own_project.directory / "config/examples/own-images/items.csv"
    path.write_text("\n".join(["file,sentence,answer,split", *rows]))
    assert "line 7: 00.png is in test" in own_project.run_expecting_error("own")
