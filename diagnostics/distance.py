"""Print how far a Table 1 lies from the published one. The argument is its table1.csv.

The three tests of a setting share its runs, so the 95 % intervals are over settings.
"""

import sys

from bigmost.analysis.estimates import compute_student_margin
from bigmost.base.tabular import read_csv

if __name__ == "__main__":
    table = read_csv(sys.argv[1])
    differences = table["mean"] - table["published_mean"]
    for name, values in {"absolute": differences.abs(), "signed": differences}.items():
        means = values.groupby(table["setting"]).mean().dropna()
        mean, margin = means.mean(), compute_student_margin(means.to_numpy())
        print(f"mean {name} difference: {mean:.3f} ({mean - margin:.3f} to {mean + margin:.3f})")
