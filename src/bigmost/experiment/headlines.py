"""Print the main tables and the paths of the results, at the end of a run."""

from collections.abc import Collection
from pathlib import Path

from bigmost.experiment.experiment import Experiment


def print_results(experiment: Experiment, outputs: Collection[str]) -> None:
    results = experiment.directory
    studies = experiment.studies.values()
    for path in (Path(results, s.name, name) for s in studies for name in s.headline_files):
        if str(path) in outputs:
            print(f"\n{path.read_text(encoding='utf-8')}")
            print(
                "Saved as",
                ", ".join(sorted(p for p in outputs if Path(p).with_suffix(path.suffix) == path)),
            )
    for directory in sorted({Path(p).parent for p in outputs if Path(p).parent.name == "figures"}):
        print(f"Figures are in {directory}/")
    if (table := f"{results}/sweep.csv") in outputs:
        print(f"The sweep is in {table} and {results}/sweep.png")
    print(f"Runs, logs and the resolved config are in {results}/")
    if (report := f"{results}/report.html") in outputs:
        print(f"Open the report: {report}")
