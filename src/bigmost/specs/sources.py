"""Digests of the source code and the user files that results depend on."""

import ast
import os
import sys
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

from bigmost.base.errors import InputError
from bigmost.base.files import read_json, wrap_read_errors
from bigmost.base.hashing import cache_by_files, cache_value, hash_file, hash_json
from bigmost.config.architectures import USER_MODEL_DIRECTORY
from bigmost.locations import PACKAGE, SCRIPTS

LOCK_FILE = PACKAGE / "specs" / "sources.lock.json"
UNTRACKED_PATTERNS = (
    "bigmost/__init__.py",
    "bigmost/locations.py",
    "bigmost/specs/*",
    *(f"bigmost/base/{name}.py" for name in ("errors", "files", "progress")),
    *(f"bigmost/runtime/{name}.py" for name in ("gpus", "job", "recovery", "status")),
)
"""These modules cannot change a result."""
OWN_DIGEST = hash_file(__file__)
"""Cached summaries of modules depend on the code in this file."""


@dataclass(frozen=True)
class Source:
    path: Path
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", self._compute_digest())

    def _compute_digest(self) -> str:
        raise NotImplementedError

    def verify_digest(self) -> None:
        """Called by a job, so that its result is not stored under the key of earlier content."""
        if replace(self).digest != self.digest:
            raise InputError(
                f"{self.path} or a file that it uses has changed; run the command again"
            )


@dataclass(frozen=True)
class SourceCode(Source):
    """A Python file, with the modules that it imports from bigmost and from the project."""

    ctimes: dict[Path, int] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def files(self) -> set[Path]:
        files, pending = set(), [self.path]
        while pending:
            path = pending.pop()
            if path not in files and _is_tracked(path):
                files.add(path)
                pending += parse_module(path)[1]
        return files

    def _compute_digest(self) -> str:
        self.ctimes.update({path: path.stat().st_ctime_ns for path in self.files})
        return hash_json(sorted(parse_module(path)[0] for path in self.files))

    def verify_digest(self) -> None:
        # Parsing takes 0.3 s.
        if any(path.stat().st_ctime_ns != ctime for path, ctime in self.ctimes.items()):
            super().verify_digest()

    @cached_property
    def revisions(self) -> list[str]:
        """The digests of files that differ from the lock file, and its versions above 1."""
        revisions = []
        for path in self.files:
            digest = parse_module(path)[0]
            version, locked_digest = read_lock_file().get(get_lock_name(path), (1, None))
            revisions += [f"v{version}"] * (version > 1) + [digest] * (digest != locked_digest)
        return sorted(revisions)


@dataclass(frozen=True)
class UserFiles(Source):
    """A user's file or directory, identified by content."""

    members: list[Path] = field(default_factory=list, repr=False)
    """The files and directories to hash, if not `path` itself."""

    def __fspath__(self) -> str:
        return str(self.path)

    def _compute_digest(self) -> str:
        files = [
            (os.path.relpath(file, member), file)
            for member in self.members or [self.path]
            for file in (sorted(member.rglob("[!.]*")) if member.is_dir() else [member])
            if file.is_file()
        ]
        return cache_by_files(
            hash_json([name for name, _ in files]),
            [file for _, file in files],
            lambda: hash_json([(name, hash_file(file)) for name, file in files]),
        )


def require_path(path: str, config_key: str) -> Path:
    if not (expanded := Path(path).expanduser()).exists():
        raise InputError(f"config key {config_key}: there is nothing at '{path}'")
    return expanded.resolve()


@cache
def get_source_code(path: Path) -> SourceCode:
    return SourceCode(path)


def get_function_code(function: str) -> SourceCode:
    """Take a name such as `bigmost.studies.size.sampling:generate_split`."""
    module = function.partition(":")[0]
    return get_source_code(PACKAGE.parent / f"{module.replace('.', '/')}.py")


@cache
def read_lock_file() -> dict[str, tuple[int, str]]:
    return read_json(LOCK_FILE, "reinstall bigmost")


def get_lock_name(path: Path) -> str:
    root = SCRIPTS.parents[1] if path.is_relative_to(SCRIPTS) else PACKAGE.parent
    return path.relative_to(root, walk_up=True).as_posix()


@cache
def parse_module(path: Path) -> tuple[str, list[Path]]:
    """Return a digest that ignores comments, docstrings and error messages, and the imports."""
    with wrap_read_errors(path, "correct it"):
        source = path.read_bytes()
        inputs = [sha256(source).hexdigest(), sys.version, OWN_DIGEST]
        digest, names = cache_value(inputs, lambda: _summarise_tree(ast.parse(source)))
    is_shipped = path.is_relative_to(PACKAGE) or path.is_relative_to(SCRIPTS)
    user_roots = [] if is_shipped else [Path.cwd(), USER_MODEL_DIRECTORY.absolute()]
    imports = []
    for level, parts in names:
        roots = [PACKAGE.parent] if parts[0] == PACKAGE.name else user_roots
        imports += _find_module_files(parts, [path.parents[level - 1]] if level else roots)
    return digest, imports


def _summarise_tree(tree: ast.Module) -> tuple[str, list[tuple[int, list[str]]]]:
    """Return the digest, and the relative level and dotted parts of each imported name."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            names += [
                (level, f"{package}.{each.name}".strip(".").split(".")) for each in node.names
            ]
        elif isinstance(node, ast.Raise):
            node.exc = node.cause = None
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return hash_json(ast.unparse(tree)), names


@cache
def _is_tracked(path: Path) -> bool:
    return not any(map(path.match, UNTRACKED_PATTERNS))


def _find_module_files(parts: list[str], roots: list[Path]) -> list[Path]:
    stems = [root.joinpath(*parts[:end]) for root in roots for end in range(1, len(parts) + 1)]
    paths = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    return [path for path in paths if path.is_file()]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
