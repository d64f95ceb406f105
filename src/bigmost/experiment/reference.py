"""Generate config/README.md from the schema and the presets."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel

from bigmost.config.sweep import format_value
from bigmost.experiment.config import STUDIES, load_config
from bigmost.locations import SHIPPED

MAX_VALUE_LENGTH = 64


def render_reference_page() -> str:
    compact, paper = (load_config(overrides={"preset": preset}) for preset in ("compact", "paper"))
    lines = ["# Every config key", "", "Made from the schema by `make format`. "]
    lines[-1] += "[docs/configuration.md](../docs/configuration.md) explains how to set them."
    chapters = [("General", "", [compact, paper])] + [
        (study.title, f"{name}.", [getattr(compact, name), getattr(paper, name)])
        for name, study in STUDIES.items()
    ]
    for title, prefix, sections in chapters:
        lines += ["", f"## {title}", "", "| key | meaning | `compact` | `paper`, if it differs |"]
        lines += ["| --- | --- | --- | --- |", *_render_rows(prefix, sections)]
    return "\n".join(lines) + "\n"


def _render_rows(prefix: str, sections: list[Any]) -> Iterator[str]:
    for name, field in type(sections[0]).model_fields.items():
        values = [getattr(section, name) for section in sections]
        if name in STUDIES:
            continue
        if isinstance(values[0], BaseModel):
            yield from _render_rows(f"{prefix}{name}.", values)
            continue
        compact, paper = (
            _format_default(section.model_dump(mode="json")[name]) for section in sections
        )
        meaning = " ".join((field.description or "").split())
        yield f"| `{prefix}{name}` | {meaning} | {compact} | {paper * (paper != compact)} |"
        entry = get_args(field.annotation)[-1] if isinstance(values[0], dict) else None
        if isinstance(entry, type) and issubclass(entry, BaseModel):
            for key, inner in entry.model_fields.items():
                if inner.description:
                    yield f"| `{prefix}{name}.NAME.{key}` | {inner.description} | | |"


def _format_default(value: Any) -> str:
    if len(text := format_value(value)) <= MAX_VALUE_LENGTH:
        return f"`{text}`"
    return ", ".join(value) if isinstance(value, dict) else "see the preset"


if __name__ == "__main__":
    (SHIPPED / "config" / "README.md").write_text(render_reference_page(), encoding="utf-8")
