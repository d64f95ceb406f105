"""Decode users' image files to square RGB arrays."""

import hashlib
import io
import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

lazy import numpy as np
lazy from PIL import Image, ImageOps

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, wrap_read_errors
from bigmost.base.progress import Progress
from bigmost.vision.archives import iterate_members

log = logging.getLogger(__name__)


type ImageSource = StrPath | Image.Image | np.ndarray
"""An array has axes (row, column), or (row, column, channel), and bytes or floats from 0 to 1."""


def load_image(source: ImageSource, side: int) -> np.ndarray:
    if isinstance(source, str | PathLike):
        with wrap_read_errors(source, "name a PNG or JPEG image"):
            return decode_image(Path(source).read_bytes(), Path(source), side)
    image = source if isinstance(source, Image.Image) else _convert_array(np.asarray(source))
    return decode_image(image, Path("the image"), side)


def _convert_array(array: np.ndarray) -> Image.Image:
    if array.dtype.kind == "f" and ((array >= 0) & (array <= 1)).all():
        array = np.rint(255 * array).astype(np.uint8)
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise InputError(
            f"an image has shape {array.shape} and type {array.dtype}; give (rows, columns, 3), "
            "as uint8 or as floats from 0 to 1"
        )
    return Image.fromarray(array)


def decode_image(
    content: bytes | Image.Image, name: Path, side: int, level: int = logging.WARNING
) -> np.ndarray:
    """Return an image composited on black, padded to a square and resized to `side`.

    The padding is logged at `level`.
    """
    image = _open_on_black(content, name)
    if image.width != image.height:
        log.log(level, f"{name} is {image.width} × {image.height}; padding it with black")
    return np.asarray(ImageOps.pad(image, (side, side), Image.Resampling.BICUBIC))


def hash_pixels(path: Path) -> str:
    """Return a digest that is the same for every lossless encoding of an image."""
    image = _open_on_black(path.read_bytes(), path)
    return hashlib.sha256(str(image.size).encode() + image.tobytes()).hexdigest()[:20]


def _open_on_black(content: bytes | Image.Image, name: Path) -> Image.Image:
    with wrap_read_errors(name, "replace it with a PNG or JPEG image"):
        opened = Image.open(io.BytesIO(content)) if isinstance(content, bytes) else content
        image = ImageOps.exif_transpose(opened)
        if image.mode in ("I", "F"):
            raise InputError(f"{name} has 32-bit pixels, whose range is unknown; save it as PNG")
        if image.mode.startswith("I;16"):  # Pillow would clip it
            values = np.asarray(image)
            visible = values != image.info.get("transparency")
            image = Image.fromarray(((values >> 8) * visible).astype(np.uint8))
        image = image.convert("RGBA")
    on_black = Image.new("RGB", image.size)
    on_black.paste(image, mask=image)
    return on_black


def read_images(source: Path, names: Sequence[str], side: int) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the named images of a directory or tar archive, each with its index in `names`."""
    missing = {name: index for index, name in enumerate(names)}
    progress = Progress(len(names), "images")
    if source.is_dir():
        contents = ((n, (source / n).read_bytes()) for n in names if (source / n).is_file())
    else:
        contents = ((n, file.read()) for n, file in iterate_members(source) if n in missing)
    for name, content in contents:
        yield missing.pop(name), decode_image(content, source / name, side, logging.DEBUG)[None]
        progress.update(len(names) - len(missing))
    if missing:
        raise InputError(f"{source} lacks {len(missing)} images, such as {next(iter(missing))}")
