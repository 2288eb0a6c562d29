"""A detector's files: from a folder, from the Hugging Face cache, or else from the hub."""

from pathlib import Path

from retint.errors import UsageError
from retint.hub import hub_client
from retint.methods.cache import announce

CONFIG, WEIGHTS = "config.json", "model.safetensors"


def model_file(detector: str, name: str) -> Path:
    """The hub is contacted only for a file that is not here yet."""
    if Path(detector).is_dir():
        if not (path := Path(detector, name)).is_file():
            raise UsageError(f"{detector} is not a detector's folder: it has no {name}")
        return path
    hub = hub_client("words")
    try:
        if isinstance(cached := hub.try_to_load_from_cache(detector, name), str):
            return Path(cached)
        if name == WEIGHTS:
            announce(f"Downloading the detector {detector} from the Hugging Face hub")
            # The small files come first, so that having the weights means having everything.
            hub.snapshot_download(detector, allow_patterns=["*.json", "*.txt"])
        return Path(hub.hf_hub_download(detector, name))
    except Exception as error:  # The hub's and its HTTP client's errors share no narrower base.
        raise UsageError(
            f"cannot get {name} of the detector {detector!r} from the Hugging Face hub; check the "
            "name and the connection, or give --detector a folder that holds the model"
        ) from error
