"""Read human judgments (Pezzelle and Fernández, github.com/sandropezzelle/bigsmall-adaptation).

In its experiment 1, each person called each of 20 MALeViC targets big or small.
"""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from bigmost.base.files import wrap_read_errors
from bigmost.base.user_csv import read_rows
from bigmost.studies.size.grammar import parse_sentence
from bigmost.studies.size.release_layout import RESTORE_HINT
from bigmost.vision.inventory import check_image_names, list_numbered_images
lazy from bigmost.scenes.records import create_empty_scenes

TEST_SETS = ("borderline", "clearcut")
"""In the order in which the release numbers its trials."""
NO_TRIAL: tuple[str, dict[str, Any]] = ("", {})
SIZES = {"big": True, "small": False}


@dataclass(frozen=True)
class PeopleRelease:
    root: Path

    def get_directory(self, test_set: str) -> Path:
        return self.root / "exp1" / "stimuli" / test_set

    @property
    def results(self) -> Path:
        return self.root / "exp1" / "aggregated_data" / "exp1_results.csv"

    def read_items(self, test_set: str) -> list[dict[str, Any]]:
        """Each item says that its target is big, so a judgment of "big" is a yes."""
        directory = self.get_directory(test_set)
        path = directory / f"{test_set}_captions.txt"
        with wrap_read_errors(path, RESTORE_HINT):
            lines = filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
            items = [_parse_item(index, line) for index, line in enumerate(lines)]
        check_image_names(directory, list_numbered_images(directory), [i["picture"] for i in items])
        return items

    def read_judgments(self) -> list[dict[str, Any]]:
        trials = [(name, item) for name in TEST_SETS for item in self.read_items(name)]
        judgments = []
        for row in read_rows(self.results, ["partid", "trial", "class", "gtsize", "partsize"]):
            number = row.parse_value("trial", int)
            truth, judgment = (SIZES.get(row.cells[c].lower()) for c in ("gtsize", "partsize"))
            test_set, item = trials[number - 1] if 1 <= number <= len(trials) else NO_TRIAL
            if (test_set, item.get("answer")) != (row.cells["class"], truth) or judgment is None:
                raise row.build_error(f"trial {number} does not match the captions; {RESTORE_HINT}")
            names = {
                "respondent": row.get_text("partid"),
                "test_set": test_set,
                "item": item["item"],
            }
            judgments.append(names | {"probability": float(judgment)})
        return judgments


def _parse_item(index: int, line: str) -> dict[str, Any]:
    name, _, captions = line.partition("\t")
    record = {
        key.rstrip(":"): value for each in ast.literal_eval(captions) for key, value in each.items()
    }
    colour, shape, adjective, noun = parse_sentence(record["caption_true"])
    k, distance = float(record["k"]), float(record["dist_from_thresh"])
    return {
        "item": index,
        "scene": index,
        "sentence": f"The {colour} {shape} is a big {noun}",
        "answer": SIZES[adjective],
        **{"colour": colour, "shape": shape, "adjective": "big", "noun": noun, "k": k},
        "released_depth": k - distance if SIZES[adjective] else k + distance,
        "picture": f"{name.strip()}.png",
    }


def read_test_set(directory: Path) -> tuple[np.ndarray, pd.DataFrame]:
    """The release has no scene records."""
    items = PeopleRelease(directory.parents[2]).read_items(directory.name)
    return create_empty_scenes(0, 0), pd.DataFrame(items)
