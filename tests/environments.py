"""Read the conda environment files."""

import yaml
from packaging.requirements import Requirement

from bigmost.locations import SHIPPED

ENVIRONMENTS = sorted(path.stem for path in SHIPPED.glob("envs/*.yaml"))


def read_pins(environment):
    """Return the version of each package in the pip section that applies to this platform."""
    content = yaml.safe_load((SHIPPED / "envs" / f"{environment}.yaml").read_text())
    return {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in map(Requirement, content["dependencies"][-1]["pip"])
        if not pin.marker or pin.marker.evaluate()
    }
