"""A system answers test items without being trained here: a pretrained model, or a file."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bigmost.base.errors import InputError
from bigmost.config.fields import Name, Section

DEFAULT_PROMPTS = {
    "true": "{sentence}. Is this sentence true of the image? Answer yes or no.",
    "quoted": 'Does the statement "{sentence}" correctly describe the image? Answer yes or no.',
    "brief": "Yes or no: {sentence}?",
}


def _require_placeholder(template: str) -> str:
    if "{sentence}" not in template:
        raise InputError(f"the prompt '{template}' needs the placeholder {{sentence}}")
    return template


def _parse_scalars(value: Any) -> Any:
    """Configs are read as text, and no schema gives the types of a processor's options."""
    if isinstance(value, dict):
        return {key: _parse_scalars(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_parse_scalars, value)]
    with suppress(ValueError):
        return json.loads(value.lower()) if isinstance(value, str) else value
    return value


class System(Section):
    answers: str | None = None
    """A CSV or JSON Lines file of answers to the exported items."""
    model: str | None = None
    """Or an image-text-to-text model of transformers, by hub id or directory."""
    revision: str = "main"
    """The model's commit, tag or branch on the hub."""
    prompts: Annotated[
        dict[Name, Annotated[str, AfterValidator(_require_placeholder)]], Field(min_length=1)
    ] = DEFAULT_PROMPTS
    """By name, templates with `{sentence}`. Each is run on every item."""
    words: tuple[str, str] = ("yes", "no")
    """The model's words for true and for false. All their spellings count."""
    processor: Annotated[dict[str, Any], BeforeValidator(_parse_scalars)] = Field(default={})
    """Options of the model's processor, such as `do_image_splitting`."""
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    """`auto` follows `precision`."""
    trust_remote_code: bool = False
    """Run the Python code that comes with the model, if it needs any."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if bool(self.answers) == bool(self.model):
            raise InputError("a system needs either 'model' or 'answers'")
        options = self.model_dump(exclude={"answers"}, exclude_defaults=True)
        if self.answers and options:
            raise InputError(f"'{min(options)}' has no effect on a file of answers")
        return self
