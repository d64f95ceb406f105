"""The files of one split of the released MALeViC data. This runs while the DAG is built."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bigmost.base.errors import InputError
from bigmost.base.files import read_json, wrap_read_errors
from bigmost.base.hashing import cache_by_files
from bigmost.base.lexicon import tokenize_sentence
from bigmost.studies.size.grammar import parse_sentence
from bigmost.vision.inventory import check_image_names, list_numbered_images

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar")
RESTORE_HINT = "restore it from the release"


def read_question_records(path: Path) -> list[dict[str, Any]]:
    """Return the records of a file of questions, after checking their sentences and answers."""
    content = read_json(path, RESTORE_HINT)
    with wrap_read_errors(path, RESTORE_HINT):
        for question, answer in {(q["question"], q["answer"]): None for q in content["questions"]}:
            try:
                parse_sentence(question)
            except InputError as error:
                raise _build_error(path, question, str(error)) from None
            if answer.lower() not in ("yes", "no"):
                raise _build_error(path, answer, f"the answer '{answer}' is not yes or no")
        return content["questions"]


def _build_error(path: Path, value: str, problem: str) -> InputError:
    line = path.read_bytes().partition(json.dumps(value).encode())[0].count(b"\n") + 1
    return InputError(f"{path}, line {line}: {problem}; {RESTORE_HINT}")


def read_words(path: Path) -> set[str]:
    sentences = cache_by_files(
        "sentences",
        [path],
        lambda: list({each["question"] for each in read_question_records(path)}),
    )
    return {word for sentence in sentences for word in tokenize_sentence(sentence)}


@dataclass(frozen=True)
class ReleasedSplit:
    task_directory: Path
    """Such as data/set-pos, which holds dataset/, annotation/ and images/."""
    name: str

    @property
    def questions(self) -> Path:
        return self.task_directory / "dataset" / f"{self.name}.json"

    def get_setting_path(self, setting: str) -> Path:
        return self.task_directory / "datasets-generalization" / f"{self.name}{setting}.json"

    @property
    def annotations(self) -> Path | None:
        path = self.task_directory / "annotation" / f"{self.name}_annotation.json"
        return path if path.exists() else None

    @cached_property
    def images(self) -> Path | None:
        """A directory of `<image_index>.png`, or else an archive of them."""
        own, shared = self.task_directory / "images", self.task_directory.parent.parent / "images"
        full_name, dashed = f"{self.task_directory.name}-{self.name}", self.name.replace("_", "-")
        stems = [
            own / full_name,
            own / full_name.replace("_", "-"),
            shared / full_name,
            own / self.name,
        ]
        candidates = [Path(f"{stem}{end}") for stem in stems for end in ("", *ARCHIVE_SUFFIXES)]
        if path := next(filter(Path.exists, candidates), None):
            return _descend_to_images(path)
        patterns = [
            f"[!.]*-{n}{end}" for n in (self.name, dashed) for end in ("", *ARCHIVE_SUFFIXES)
        ]
        if similar := [path for pattern in patterns for path in own.glob(pattern)]:
            raise InputError(
                f"{min(similar)} may hold the images of '{self.name}'; name it {full_name} to use "
                "it, or move it away"
            )
        return None

    def check_files(self, split: str) -> None:
        hint = f"leave '{split}' out of size.malevic.splits to use generated scenes for it"
        if not self.questions.exists():
            raise InputError(f"{self.questions} is missing; {hint}")
        if not (self.annotations or self.images):
            raise InputError(
                f"the released split '{self.name}' in {self.task_directory} has neither images "
                f"(images/{self.task_directory.name}-{self.name}, as a directory or .tar.gz) nor "
                f"annotations (annotation/{self.name}_annotation.json); add one, or {hint}"
            )
        records = read_question_records(self.questions)
        if self.images:
            with wrap_read_errors(self.questions, RESTORE_HINT):
                names = list(dict.fromkeys(f"{int(each['image_index'])}.png" for each in records))
            check_image_names(self.images, list_numbered_images(self.images), names)


def _descend_to_images(path: Path) -> Path:
    """An unpacked archive has its images in a directory of its own."""
    while path.is_dir() and not list_numbered_images(path):
        children = [child for child in path.glob("[!._]*") if child.is_dir()]
        if len(children) != 1:
            break
        (path,) = children
    return path
