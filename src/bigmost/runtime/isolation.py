"""Let a job in a conda environment import bigmost, and no other package of the host."""

from contextlib import suppress
from pathlib import Path

from bigmost.base.hashing import hash_json
from bigmost.locations import PACKAGE


def link_package() -> str:
    """Return a directory for `sys.path` that contains only a symbolic link to this package."""
    directory = Path(".snakemake/bigmost-path", hash_json(str(PACKAGE))).absolute()
    directory.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (directory / PACKAGE.name).symlink_to(PACKAGE)
    return str(directory)
