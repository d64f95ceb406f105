"""The default profile runs this, since Snakemake reads each --configfile before any Snakefile.

Snakemake's reader has no size limit, and its errors name neither the file nor the line.
"""

from pathlib import Path
from typing import Any

import yaml
from snakemake.common.configfile import load_configfile
from snakemake.settings import types

from bigmost.base.errors import exit_on_input_error
from bigmost.config.yaml_text import build_syntax_error, read_yaml


def load_checked_configfile(path: str) -> Any:
    with exit_on_input_error():
        read_yaml(path)
        try:
            yaml.compose(Path(path).read_bytes())  # unlike ours, it takes no tab before a comment
        except yaml.YAMLError as error:
            raise build_syntax_error(path, error) from None
    return load_configfile(path)


types.load_configfile = load_checked_configfile
