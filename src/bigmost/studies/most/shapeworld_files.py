"""The files of a ShapeWorld example set. This runs while the DAG is built, without pandas."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from bigmost.base.errors import InputError
from bigmost.base.files import read_json, wrap_read_errors
from bigmost.base.hashing import cache_by_files, hash_json
from bigmost.base.lexicon import tokenize_sentence
from bigmost.vision.inventory import check_image_names, hash_images, list_numbered_images

RESTORE_HINT = "restore it from ShapeWorld's output"
VALIDATION_STRIDE = 5
LABELS = {"0": False, "0.0": False, "1": True, "1.0": True}


@dataclass(frozen=True)
class ShapeWorldDirectory:
    path: Path

    @property
    def captions(self) -> Path:
        return self.path / "caption.txt"

    @property
    def agreements(self) -> Path:
        return self.path / "agreement.txt"

    @property
    def worlds(self) -> Path:
        return self.path / "world_model.json"

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.captions, self.agreements, self.worlds) if path.exists()]

    @cached_property
    def answers(self) -> list[list[bool]]:
        """The labels of each scene."""
        answers = []
        for number, line in enumerate(_read_lines(self.agreements), start=1):
            values = [value.strip() for value in line.split(";")] if line else []
            if invalid := [value for value in values if value not in LABELS]:
                raise InputError(
                    f"{self.agreements}, line {number}: '{invalid[0]}' is not 0.0 or 1.0; "
                    f"{RESTORE_HINT}"
                )
            answers += [[LABELS[value] for value in values]] if values else []
        return answers

    @cached_property
    def sentences(self) -> list[list[str]]:
        """The captions of each scene."""
        blocks = [
            list(lines) for filled, lines in groupby(_read_lines(self.captions), bool) if filled
        ]
        actual, expected = [*map(len, blocks)], [*map(len, self.answers)]
        # With one caption for each scene, there are no empty lines between scenes.
        if sum(actual) != sum(expected) or not actual or (len(actual) > 1 and actual != expected):
            raise InputError(
                f"{self.captions} has {sum(actual)} captions, but {self.agreements} has "
                f"{sum(expected)} labels, and each scene must have as many of both; {RESTORE_HINT}"
            )
        lines = (line for block in blocks for line in block)
        return [[next(lines) for _ in range(count)] for count in expected]

    @cached_property
    def images(self) -> list[Path]:
        """The image of each scene, or none at all."""
        if not (names := list_numbered_images(self.path, prefix="world-")):
            return []
        ((suffix, _),) = Counter(Path(name).suffix for name in names).most_common(1)
        expected = [f"world-{index}{suffix}" for index in range(len(self.answers))]
        check_image_names(self.path, names, expected)
        return [self.path / name for name in expected]

    @cached_property
    def identities(self) -> dict[str, list[str]]:
        """A digest of each scene's `pixels`, and of its `record`, where it has them."""
        identities = {"pixels": hash_images(self.images)} if self.images else {}
        if self.worlds.exists():
            identities["record"] = cache_by_files("worlds", [self.worlds], self._hash_worlds)
        return identities

    def _hash_worlds(self) -> list[str]:
        worlds = read_json(self.worlds, RESTORE_HINT)
        with wrap_read_errors(self.worlds, RESTORE_HINT):
            digests = [hash_json(world["entities"], length=20) for world in worlds]
        if len(digests) != len(self.answers):
            raise InputError(
                f"{self.worlds} has {len(digests)} scenes, but {len(self.answers)} have labels"
            )
        return digests

    def list_splits(self) -> list[str]:
        """Hold out every fifth scene. A repeated scene goes where its first copy does."""
        digests = next(iter(self.identities.values()), range(len(self.answers)))
        first: dict[object, int] = {}
        indices = [first.setdefault(digest, index) for index, digest in enumerate(digests)]
        return ["train" if index % VALIDATION_STRIDE else "validation" for index in indices]

    def list_words(self, split: str) -> set[str]:
        scenes = zip(self.sentences, self.list_splits(), strict=True)
        sentences = {each for captions, name in scenes if name == split for each in captions}
        return {word for sentence in sentences for word in tokenize_sentence(sentence)}

    def check_files(self) -> None:
        for path in (self.captions, self.agreements):
            if not path.exists():
                raise InputError(f"{path} is missing, so this is not a set of ShapeWorld's files")
        if not (self.sentences and self.identities):
            raise InputError(
                f"{self.path} has neither images (world-0.png, …) nor world_model.json"
            )

    def check_disjoint(self, test_set: ShapeWorldDirectory) -> None:
        for kind, digests in self.identities.items():
            if shared := set(digests) & set(test_set.identities.get(kind, [])):
                raise InputError(
                    f"the training set {self.path} and the test set {test_set.path} share "
                    f"{len(shared):,} scenes; test on scenes that training does not have"
                )


def _read_lines(path: Path) -> list[str]:
    with wrap_read_errors(path, RESTORE_HINT):
        return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
