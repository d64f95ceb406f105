import os
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from hypothesis import settings

from bigmost.experiment.config import load_config
from bigmost.vision.download import download_backbone
from tests.projects import SMOKE, Project
lazy from tests.tiny_models import save_tiny_model

settings.register_profile("quick", max_examples=20, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def reference():
    if not (directory := os.environ.get("BIGMOST_REFERENCE_DATA")):
        pytest.skip(
            "BIGMOST_REFERENCE_DATA does not name a directory with film/, malevic/, shapeworld/"
        )
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def config():
    return load_config()


@pytest.fixture(scope="session")
def resnet18(tmp_path_factory):
    path = tmp_path_factory.mktemp("backbone") / "resnet18.safetensors"
    download_backbone("resnet18", path)
    return path


@pytest.fixture(scope="session")
def smoke(tmp_path_factory, worker_id):
    """The whole smoke workflow with its output, built once for all workers. Change only copies."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    directory, output = shared / "mes données", shared / "smoke.txt"
    with FileLock(shared / "smoke.lock"):
        if not output.exists():
            output.write_text(Project.copy_checkout(directory, SMOKE).run())
    return Project.open_checkout(directory), output.read_text()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def smoke_copy(smoke, tmp_path):
    """A copy of the finished smoke project at another path, which the test may change."""
    return smoke[0].copy_to(tmp_path / "mes données")


@pytest.fixture
def own_project(tmp_path):
    """A project, not yet run, with one model for the pixels of the example's own images."""
    own = {
        "items": "config/examples/own-images/items.csv",
        "models": ["text-only"],
        "features": {"backbone": None, "stage": None, "grid": None},
        "network": {"components": None},
    }
    return Project.create(tmp_path / "project", SMOKE | {"studies": ["own"], "own": own})
