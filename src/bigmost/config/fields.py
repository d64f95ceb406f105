"""The base class and the field types that every section of the config uses."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bigmost.base.errors import InputError, build_unknown_name_error

MAX_ITEMS = 2_000_000


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, raw_value: Any) -> Any:
        if isinstance(raw_value, dict):
            require_known("key", raw_value, cls.model_fields)
        return raw_value


def require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise build_unknown_name_error(kind, name, known)


def restrict_to(kind: str, known: Iterable[str]) -> AfterValidator:
    def check_name(name: str) -> str:
        require_known(kind, [name], known)
        return name

    return AfterValidator(check_name)


def merge_mappings(base: Any, overlay: Any) -> Any:
    """Merge mappings key by key. Anything else is replaced."""
    if isinstance(base, dict) and overlay is None:  # a YAML key with no children
        return base
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: merge_mappings(base.get(key), value) for key, value in overlay.items()}


def require_multiple(key: str, items: int, classes: int) -> None:
    if items % classes:
        below = items // classes * classes
        nearest = " or ".join(str(size) for size in (below, below + classes) if size)
        raise InputError(f"{key} is {items}, which {classes} classes do not divide; use {nearest}")


def _require_distinct[T](values: list[T]) -> list[T]:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"{value!r} is listed twice; list each once")
    return values


def _wrap_scalar(value: Any) -> Any:
    """Convert a scalar to a list of one element."""
    return [value] if isinstance(value, str | int | float) else value


def _require_non_empty[T](values: list[T]) -> list[T]:
    if not values:
        raise InputError("the list is empty; give at least one value")
    return values


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,79}", name):
        raise InputError(
            f"'{name}' cannot name a directory: start with a letter or digit, and use at most "
            "80 letters, digits and _ . + -"
        )
    return name


def _check_words(text: str) -> str:
    if not re.fullmatch(r"[\w{¿¡][^$\n]{0,199}", text):
        raise InputError(
            f"'{text}' must start with a word, and have one line, no $ and at most 200 characters"
        )
    return " ".join(text.split())


def _strip_percent_sign(value: Any) -> Any:
    return value.strip().removesuffix("%").strip() if isinstance(value, str) else value


def _require_ascending(bounds: tuple[Any, Any]) -> tuple[Any, Any]:
    if bounds[0] > bounds[1]:
        raise InputError(f"{list(bounds)} is descending; write [minimum, maximum]")
    return bounds


type Distinct[T] = Annotated[
    list[T], BeforeValidator(_wrap_scalar), AfterValidator(_require_distinct)
]
type NonEmpty[T] = Annotated[Distinct[T], AfterValidator(_require_non_empty)]
type Range[T] = Annotated[tuple[T, T], AfterValidator(_require_ascending)]
Name = Annotated[str, AfterValidator(_check_name)]
Words = Annotated[str, AfterValidator(_check_words)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
ItemCount = Annotated[int, Field(ge=1, le=MAX_ITEMS)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Percent = Annotated[float, BeforeValidator(_strip_percent_sign), Field(ge=0, le=100)]


class Export(Section):
    pixels: Annotated[int, Field(ge=16, le=4096)]
    """Side of the PNGs that the target `stimuli` writes."""
    items: ItemCount
    """The maximum from each test set. A multiple of its class count is balanced."""
    lists: Annotated[int, Field(ge=2, le=1000)] | None = None
    """Divide the items between this many counterbalanced lists, in `lists.csv`."""
