"""The paths of the shipped files, in a checkout or a wheel. Projects' Snakefiles import it."""

import shutil
import subprocess
from pathlib import Path

VERSION = "0.9.3"
PACKAGE = Path(__file__).resolve().parent
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]
WORKFLOW = SHIPPED / "workflow" / "main.smk"
STARTUP_SCRIPT = SHIPPED / "workflow" / "snakemake_startup.py"
SCRIPTS = SHIPPED / "workflow" / "scripts"
DEPARTURES = SHIPPED / "docs" / "departures.md"
RESNET_REVISIONS = {
    "resnet18": "bbd144b3e5565108aad885f145491d11bc6ce807",
    "resnet50": "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    "resnet101": "main",
}
"""These names mean torchvision's V1 weights, at these commits on huggingface.co."""


def parse_backbone(backbone: str) -> tuple[str, str]:
    """Return timm's name and the revision, from `NAME` or `NAME@REVISION`."""
    name, _, revision = backbone.partition("@")
    if name in RESNET_REVISIONS:
        return f"{name}.tv_in1k", revision or RESNET_REVISIONS[name]
    return name, revision or "main"


def get_commit() -> str | None:
    """Return the commit of the checkout that bigmost runs from, with "-dirty" if it is edited."""
    if not ((SHIPPED / ".git").exists() and shutil.which("git")):
        return None
    command = [
        "git",
        "-C",
        str(SHIPPED),
        "describe",
        "--always",
        "--dirty",
        "--exclude=*",
        "--abbrev=40",
    ]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
