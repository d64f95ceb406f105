"""The base class of all specs."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from bigmost.base.hashing import hash_json
from bigmost.locations import SCRIPTS
from bigmost.specs.sources import Source, SourceCode, get_source_code


class Spec:
    """The description of one job's result."""

    script: str
    is_durable = False
    """Its outputs are not in the cache, so they are remade even if no scheduled job reads them."""
    has_keyed_path = True

    @property
    def identity(self) -> Any:
        """All that determines the result, except for source code, as JSON values."""
        raise NotImplementedError

    @property
    def wildcards(self) -> dict[str, str]:
        raise NotImplementedError

    @property
    def outputs(self) -> list[str]:
        raise NotImplementedError

    @property
    def dependencies(self) -> Sequence[Spec]:
        return []

    @property
    def sources(self) -> Sequence[Source]:
        return [get_source_code(SCRIPTS / f"{self.script}.py")]

    @property
    def disk_bytes(self) -> int:
        return 0

    @property
    def work(self) -> int | None:
        """The number of images or items that a long job processes."""
        return None

    @cached_property
    def revisions(self) -> list[str]:
        code = [source for source in self.sources if isinstance(source, SourceCode)]
        return sorted(revision for source in code for revision in source.revisions)

    @cached_property
    def key(self) -> str:
        return hash_json([self.identity, self.revisions] if self.revisions else self.identity)

    def is_finished(self) -> bool:
        return all(Path(path).exists() for path in self.outputs)


def index_specs(specs: Sequence[Spec]) -> dict[frozenset[tuple[str, str]], Spec]:
    """Return `specs` and their transitive dependencies, by their wildcards."""
    index, pending = {}, list(specs)
    while pending:
        spec = pending.pop()
        if (wildcards := frozenset(spec.wildcards.items())) not in index:
            index[wildcards] = spec
            pending += spec.dependencies
    return index
