"""Tar archives of images. They are read as a stream and never unpacked."""

import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from bigmost.base.errors import InputError
from bigmost.base.files import wrap_read_errors


def iterate_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the base name and the content of each file."""
    with wrap_read_errors(path, "restore the archive"), tarfile.open(path, "r|*") as archive:
        for member in archive:
            for name in map(PurePosixPath, (member.name, member.linkname)):
                if name.is_absolute() or ".." in name.parts:
                    raise InputError(f"{path} has a member that points outside it: '{name}'")
            if member.isfile() and (content := archive.extractfile(member)):
                yield PurePosixPath(member.name).name, content
