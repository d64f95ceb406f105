"""A project directory holds a config and results; the workflow stays in the installed package."""

import shutil
from pathlib import Path

from bigmost.base.errors import InputError
from bigmost.locations import SHIPPED

TEMPLATE_FILES = (
    "Snakefile",
    "config/config.yaml",
    "config/README.md",
    "profiles/default/config.yaml",
    "profiles/slurm/config.yaml",
)
EXAMPLES = "config/examples"


def create_project(directory: Path) -> None:
    if directory.is_file():
        raise InputError(f"'{directory}' is a file; name a directory")
    if existing := [
        name for name in (*TEMPLATE_FILES, EXAMPLES, "slurm") if (directory / name).exists()
    ]:
        raise InputError(
            f"'{directory}' already has {', '.join(existing)}; choose another directory"
        )
    for name in TEMPLATE_FILES:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SHIPPED / name, directory / name)
    shutil.copytree(SHIPPED / EXAMPLES, directory / EXAMPLES)
    # `--profile slurm` looks in the working directory, not under profiles/.
    (directory / "slurm").symlink_to("profiles/slurm")
