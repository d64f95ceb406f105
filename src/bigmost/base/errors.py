"""Input errors, which are printed as one message without a traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """An error that the user can fix, in the config, an input file or the environment."""


def build_unknown_name_error(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for an unknown `name`, with the closest match in `known`."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.4)
    hint = f"did you mean '{by_lower_case[nearest[0]]}'? " if nearest else ""
    return InputError(f"unknown {kind} '{name}': {hint}Known: {', '.join(by_lower_case.values())}")


@contextmanager
def exit_on_input_error() -> Iterator[None]:
    """Exit with the message only. Snakemake prints a traceback for any other exception."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
