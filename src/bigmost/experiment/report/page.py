"""The report: one page with its images, styles and script inside it."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from bigmost.base.tabular import read_csv
from bigmost.experiment.config import STUDIES
from bigmost.experiment.report import markup, provenance
from bigmost.experiment.report.browser import encode_data_url
from bigmost.locations import DEPARTURES, PACKAGE

TEMPLATES = Path(__file__).with_name("templates")
LINKED_FORMATS = {".csv": "CSV", ".pdf": "PDF", ".tex": "LaTeX"}


def render_report(
    directory: Path,
    results: Iterable[str],
    records: pd.DataFrame,
    items: dict[str, Any],
    config: dict[str, Any],
    titles: dict[str, str],
    note: str,
    changed: list[str],
) -> str:
    """Take an experiment's directory, and the paths of its up-to-date results.

    Args:
        config: The validated values. A sweep's config.yaml has them as text.
        titles: The title of each study to show.
        note: The description of its preset.
        changed: The config keys in which it differs from its preset.
    """
    config_text = (directory / "config.yaml").read_text(encoding="utf-8")
    paths = sorted(
        path for path in map(Path, results) if len(path.relative_to(directory).parts) < 4
    )
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, PACKAGE / "studies"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    environment.filters |= {
        "markdown": markup.render_markdown,
        "markdown_table": markup.parse_markdown_table,
        "table": markup.convert_frame,
        "intervals": markup.pivot_intervals,
    }
    return environment.get_template("report.html").render(
        config=config,
        changed=changed,
        config_text=config_text,
        note=note,
        studies={
            name: _load_results(
                name, [path for path in paths if directory / name in path.parents], directory
            )
            | {"title": title, "citation": STUDIES[name].citation}
            for name, title in titles.items()
        },
        sweep=_load_results(
            "sweep", [path for path in paths if path.parent == directory], directory
        ),
        items=items,
        departures=DEPARTURES.read_text(encoding="utf-8"),
        numbers={"Table": count(1), "Figure": count(1)},
        build=provenance.describe_build(),
        versions=provenance.list_versions(records) if len(records) else [],
        training_times=provenance.summarise_training_times(records) if len(records) else [],
        stage_times=provenance.summarise_stage_times(directory / "benchmarks"),
    )


def _load_results(name: str, paths: list[Path], directory: Path) -> dict[str, Any]:
    def select_files(suffix: str) -> dict[str, Path]:
        # A table takes precedence over a figure's CSV of the same name.
        return {
            path.stem: path
            for path in sorted(paths, key=lambda p: -len(p.parts))
            if path.suffix == suffix
        }

    def list_links(suffix: str) -> dict[str, dict[str, str]]:
        return {
            stem: {
                label: path.with_suffix(other).relative_to(directory).as_posix()
                for other, label in LINKED_FORMATS.items()
                if path.with_suffix(other) in paths
            }
            for stem, path in select_files(suffix).items()
        }

    tables = {stem: read_csv(path) for stem, path in select_files(".csv").items()}
    return {
        "name": name,
        "tables": tables,
        "claims": tables.pop("claims", pd.DataFrame()).fillna("").to_dict("records"),
        "texts": {
            stem: path.read_text(encoding="utf-8") for stem, path in select_files(".md").items()
        },
        "figures": {
            stem: encode_data_url(path.read_bytes(), "png")
            for stem, path in select_files(".png").items()
        },
        "links": {"Table": list_links(".csv"), "Figure": list_links(".png")},
    }
