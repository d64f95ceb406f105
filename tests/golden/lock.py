"""Update the digests in the source lock file, if the golden tests pass with them."""

import json
import subprocess
import sys

from bigmost.locations import PACKAGE, SCRIPTS
from bigmost.specs.sources import LOCK_FILE, SourceCode, get_lock_name, parse_module, read_lock_file

UNKEYED_PACKAGES = (PACKAGE / "analysis", PACKAGE / "experiment")


def build_lock():
    """Return the version and digest of each file that the key of a stored result can cover."""
    lock = {}
    for path in sorted([*PACKAGE.rglob("*.py"), *SCRIPTS.glob("*.py")]):
        files = SourceCode(path).files
        if files and not any(file.parent in UNKEYED_PACKAGES for file in files):
            name = get_lock_name(path)
            lock[name] = [read_lock_file().get(name, [1])[0], parse_module(path)[0]]
    return lock


def write_lock():
    lines = [f'  "{name}": {json.dumps(entry)}' for name, entry in build_lock().items()]
    LOCK_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    previous, status = LOCK_FILE.read_bytes(), 1
    try:
        write_lock()
        status = subprocess.call([sys.executable, "-m", "pytest", "tests/test_golden.py"])
    finally:
        if status:
            LOCK_FILE.write_bytes(previous)
    sys.exit(status)
