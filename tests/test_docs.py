import re
import subprocess

import pytest

from bigmost.experiment.config import load_config
from bigmost.locations import SHIPPED
from tests.pages import PAGES, list_code_blocks, save_example_files


@pytest.mark.parametrize(
    "example", [text for _, text in list_code_blocks("yaml")], ids=lambda text: text.split("\n")[0]
)
def test_a_config_in_the_docs_is_valid_and_changes_something(
    config, tmp_path, monkeypatch, example
):
    monkeypatch.chdir(tmp_path)
    save_example_files(tmp_path)
    (tmp_path / "example.yaml").write_text(example)
    loaded = load_config([tmp_path / "example.yaml"])
    assert loaded.model_copy(update={"experiment": "compact"}) != config


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_linked_files_and_headings_exist(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_make_targets_in_the_docs_exist():
    targets = {
        name for page in PAGES for name in re.findall(r"(?m)(?:^|`)make ([\w-]+)", page.read_text())
    }
    assert "run" in targets
    subprocess.run(["make", "--dry-run", *targets], cwd=SHIPPED, check=True, capture_output=True)
