"""Audit datasets: their balance, labels, shared scenes, and the accuracy of simple rules."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from bigmost.analysis.audit import Dataset, identify_scenes
from bigmost.base.errors import InputError
from bigmost.base.tabular import read_parquet
from bigmost.config.common import CommonConfig
from bigmost.experiment.config import STUDIES
from bigmost.scenes.records import create_empty_scenes, read_scenes

MAX_LISTED_LABELS = 10
UNLABELLED_POOL_STUDIES = {"malevic": "size", "shapeworld": "most"}
"""Parquet files of 0.4.0 name no study. Their directory starts with its name, or with these."""


def audit_datasets(root: Path, config: CommonConfig) -> dict[str, Any]:
    splits, datasets = [], {}
    for dataset in _find_datasets(root):
        path, examples = dataset.path, dataset.examples
        if checks := STUDIES[dataset.study].audit_dataset(dataset, getattr(config, dataset.study)):
            is_root = root.resolve().is_relative_to(path)
            name = path.name if is_root else str(path.relative_to(root.resolve()))
            counts = {"items": len(examples), "scenes": examples["scene"].nunique()}
            splits.append(
                {"name": name, **counts, "true_share": examples["answer"].mean(), **checks}
            )
            if dataset.identities is not None:
                datasets[name] = dataset
    if not splits:
        raise InputError(
            f"found no dataset in '{root}'; give a directory of the MALeViC release, of "
            "ShapeWorld's files, or results/cache/pools"
        )
    return {"splits": splits, **_compare_scenes(datasets)}


def _compare_scenes(datasets: dict[str, Dataset]) -> dict[str, Any]:
    """Compare every two splits of one study, by any kind of identity that both have."""
    identities = {
        name: {kind: set(values) for kind, values in (dataset.identities or {}).items()}
        for name, dataset in datasets.items()
    }
    shared, unchecked, checked_count = [], [], 0
    for a, b in combinations(datasets, 2):
        if datasets[a].study != datasets[b].study:
            continue
        kinds = identities[a].keys() & identities[b].keys()
        counts = [len(identities[a][kind] & identities[b][kind]) for kind in kinds]
        checked_count += bool(counts)
        if not counts:
            unchecked.append([a, b])
        elif max(counts):
            shared.append({"splits": [a, b], "scenes": max(counts)})
    return {"shared_scenes": shared, "checked_pairs": checked_count, "unchecked_pairs": unchecked}


def _find_datasets(root: Path) -> Iterator[Dataset]:
    if not root.exists():
        raise InputError(f"there is nothing at '{root}'")
    readers = [_read_pool, *(study.read_released_dataset for study in STUDIES.values())]
    for path in sorted(root.resolve().rglob("*")) if root.is_dir() else [root.resolve()]:
        yield from filter(None, (read(path) for read in readers))


def _read_pool(path: Path) -> Dataset | None:
    is_variant = path.match("variants/[!.]*.parquet")
    if not (is_variant or path.name == "examples.parquet"):
        return None
    pool, examples = path.parents[is_variant], read_parquet(path)
    prefix = pool.name.partition("-")[0]
    study = examples.attrs.get("study", UNLABELLED_POOL_STUDIES.get(prefix, prefix))
    if study not in STUDIES:
        return None
    has_scenes = (pool / "scenes.parquet").exists()
    scenes = read_scenes(pool / "scenes.parquet") if has_scenes else create_empty_scenes(0, 0)
    # Variants share their pool's scenes by design, so only its first file has their identities.
    is_first = path == min([*pool.glob("examples.parquet"), *pool.glob("variants/[!.]*")])
    identities = identify_scenes(scenes) if is_first else None
    return Dataset(study, path if is_variant else pool, scenes, examples, identities)


def format_audit(report: dict[str, Any]) -> str:
    lines = [line for split in report["splits"] for line in _format_split(split)]
    checked = f"in the {report['checked_pairs']} pairs of splits that could be compared"
    summary = f"{checked}:" if report["shared_scenes"] else f"none {checked}"
    lines.append(f"Shared scenes: {summary if report['checked_pairs'] else 'not checked'}")
    lines += [
        f"  {each['scenes']:,} in {' and '.join(each['splits'])}"
        for each in report["shared_scenes"]
    ]
    if unchecked := report["unchecked_pairs"]:
        lines.append(
            f"Not checked: {len(unchecked)} pairs with no records, names or images in common form, "
            f"such as {' and '.join(unchecked[0])}"
        )
    return "\n".join(lines)


def _format_split(split: dict[str, Any]) -> list[str]:
    sizes = " to ".join(map(str, sorted({split["smallest_class"], split["largest_class"]})))
    wrong = split["wrong_labels"]
    lines = [
        split["name"],
        f"  balance: {split['items']:,} items about {split['scenes']:,} scenes, "
        f"{split['true_share']:.1%} true, in {split['classes']} classes of {sizes}",
        f"  wrong labels: {'no scene records to check' if wrong is None else len(wrong)}",
    ]
    for label in (wrong or [])[:MAX_LISTED_LABELS]:
        note = f" ({label['note']})" if "note" in label else ""
        lines.append(
            f"    item {label['item']}, scene {label['scene']}: '{label['sentence']}' "
            f"is labelled {str(label['answer']).lower()}{note}"
        )
    if split.get("unread_captions"):
        lines.append(f"  not checked: {split['unread_captions']:,} captions outside the grammar")
    for rule, accuracy in split["rules"].items():
        interval = "95 % interval {low:.3f} to {high:.3f}, {items:,} items"
        lines.append(
            f"  rule {rule}: {accuracy:.3f} ({interval.format(**split['rule_intervals'][rule])})"
        )
    return [*lines, ""]
