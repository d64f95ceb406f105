"""The commands that are not workflow rules. Lazy imports keep --help fast."""

import gc
import json
from pathlib import Path
from typing import Annotated

import typer

from bigmost.base.errors import InputError, exit_on_input_error
from bigmost.specs.paths import RESULTS
lazy from bigmost.analysis.tables import format_rows, render_markdown
lazy from bigmost.ask import TrainedRun
lazy from bigmost.experiment import audit, cleaning, scoring
lazy from bigmost.experiment.config import load_config
lazy from bigmost.experiment.preflight import lock_project
lazy from bigmost.experiment.project import create_project

app = typer.Typer(
    help="Tools around the bigmost workflow. The studies themselves are built by `snakemake`.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command("init")
def init_project(
    directory: Annotated[Path, typer.Argument(help="Made if it does not exist.")],
) -> None:
    """Make a project directory, in which `snakemake --cores 8` runs the studies."""
    create_project(directory)
    print(f"Made {directory}. Edit config/config.yaml there, then run: snakemake --cores 8 table1")


@app.command("audit")
def audit_datasets_under(
    path: Annotated[
        Path,
        typer.Argument(help="Released MALeViC data, ShapeWorld's files, or results/cache/pools."),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every wrong label.")
    ] = False,
    k_mean: Annotated[
        float | None, typer.Option(help="The k of the rule mean-k; by default the published mean.")
    ] = None,
) -> None:
    """Report a dataset's balance, wrong labels, shared scenes and what simple rules score."""
    config = load_config(overrides={} if k_mean is None else {"size.scenes.k_mean": k_mean})
    report = audit.audit_datasets(path, config)
    print(json.dumps(report, indent=2) if as_json else audit.format_audit(report))


@app.command("ask")
def ask_run(
    run: Annotated[Path, typer.Argument(help="Such as results/compact/size/runs/film/H/seed0.")],
    image: Annotated[Path, typer.Argument(help="A PNG or JPEG image.")],
    sentences: Annotated[list[str], typer.Argument(help="Each in quotes.")],
    backbone: Annotated[
        Path | None, typer.Option(help="The run's backbone weights, if they have moved.")
    ] = None,
) -> None:
    """Print a trained run's answer to each sentence, with its probability of "yes"."""
    gc.disable()  # collecting torch's objects slows its import, and the exit
    probabilities = TrainedRun(run, backbone).ask(image, *sentences)
    gc.freeze()
    for sentence, probability in zip(sentences, probabilities, strict=True):
        print(f"{'yes' if probability > 0.5 else 'no':<3}  {probability:.3f}  {sentence}")


@app.command("score")
def score_file(
    items: Annotated[Path, typer.Argument(help="A stimuli.csv, from the target `stimuli`.")],
    predictions: Annotated[
        Path,
        typer.Argument(help="CSV or JSON Lines: id, prediction or probability, [respondent]."),
    ],
    test_set: Annotated[
        list[str] | None, typer.Option(help="Score only this test set. Repeat it for more.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also save each table as CSV here.")] = None,
) -> None:
    """Score another system's or people's answers to exported test items."""
    tables = scoring.score_answers(items, predictions, test_set or ())
    if out:
        scoring.write_scores(tables, out)
    for name, table in tables.items():
        print(render_markdown(f"## {name.replace('_', ' ').capitalize()}", format_rows(table)))


@app.command("clean")
def clean_project(
    delete: Annotated[bool, typer.Option("--delete", help="Delete them, runs included.")] = False,
) -> None:
    """List the cached data and stored runs that no experiment in this directory uses."""
    if not Path(RESULTS).is_dir():
        raise InputError(f"there is no {RESULTS}/ in {Path.cwd()}; run this in a project directory")
    lock_project()
    files = cleaning.list_unused_files()
    print(
        *files,
        f"{len(files)} unused files, {sum(p.stat().st_size for p in files) / 1e9:.2f} GB",
        sep="\n",
    )
    if delete:
        cleaning.delete_files(files)
    if files:
        print("Deleted them." if delete else "`bigmost clean --delete` deletes them.")


def main() -> None:
    with exit_on_input_error():
        app()
