"""Fetch a backbone's weights."""

import shutil

lazy from huggingface_hub import hf_hub_download

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, write_atomically
from bigmost.locations import parse_backbone


def fetch_hub_file(name: str) -> str:
    model, revision = parse_backbone(name)
    repository = f"timm/{model}"
    try:
        return hf_hub_download(repository, "model.safetensors", revision=revision)
    except Exception as error:
        raise InputError(
            f"cannot download {name} from huggingface.co/{repository} ({type(error).__name__}); "
            f"name a local copy in the config, as 'backbone_weights: {{{name}: FILE}}', "
            "or choose another backbone"
        ) from error


def download_backbone(name: str, path: StrPath) -> None:
    with write_atomically(path) as temporary_path:
        shutil.copyfile(fetch_hub_file(name), temporary_path)
