"""Download a pretrained model into the hub's cache."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars

from bigmost.base.errors import InputError

FILE_PATTERNS = ["*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken", "*.safetensors"]


def fetch_model(repository: str, revision: str, trust_remote_code: bool) -> Path:
    """Return the directory of its files, which is named after the commit."""
    patterns = FILE_PATTERNS + ["*.py"] * trust_remote_code
    disable_progress_bars()
    try:
        return Path(
            snapshot_download(repository, revision=revision, allow_patterns=patterns, max_workers=1)
        )
    except Exception as error:
        raise InputError(
            f"cannot download {repository} at revision {revision} from huggingface.co "
            f"({type(error).__name__}); check both names, log in with `hf auth login` if the model "
            "is gated, or give 'model' the directory of a local copy"
        ) from error
