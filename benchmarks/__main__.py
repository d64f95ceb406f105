"""Time every stage and command, and write benchmarks/results.csv.

Name groups on the command line to time only those.
"""

import os
import sys
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import api, commands, data, features, networks, pretrained, scaling
from bigmost.base.tabular import write_csv
from bigmost.experiment.machine import ALLOCATOR_VARIABLES

COLUMNS = ["stage", "device", "baseline_seconds", "seconds", "speedup", "items", "share_of_peak"]

# Jobs run with these settings, which glibc reads only at start-up. The baselines get them too.
if not ALLOCATOR_VARIABLES.keys() <= os.environ.keys():
    os.execve(sys.executable, sys.orig_argv, ALLOCATOR_VARIABLES | os.environ)

with TemporaryDirectory() as name:
    groups = {
        "networks": networks.time_networks(),
        "features": features.time_features(Path(name)),
        "pretrained": pretrained.time_pretrained(),
        "data": data.time_data(),
        "scaling": scaling.time_scaling(Path(name)),
        "commands": commands.time_commands(Path(name)),
        "api": api.time_api(Path(name)),
    }
    rows = []
    for row in chain.from_iterable(groups[group] for group in sys.argv[1:] or groups):
        speedup = row.baseline_seconds and row.baseline_seconds / row.seconds
        print(
            f"{row.stage:<26}{row.seconds:10.4f} s{f'{speedup:7.1f}×' if speedup else ''}",
            flush=True,
        )
        rows.append(asdict(row) | {"speedup": speedup})
write_csv(pd.DataFrame(rows, columns=COLUMNS), path := Path(__file__).with_name("results.csv"))
print(f"Saved as {path}")
