"""Pretrained models: which ones are the defaults, and finding them on the hub or on disk."""

from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub

from relook.core.errors import RelookError

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BASE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
TOXICITY_ENCODER = "unitary/toxic-bert"


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str  # a hub commit, or the time when a folder last changed

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"


def find_model(name: str) -> Pretrained:
    """Pin a hub name or a folder to one revision. A downloaded model needs no network."""
    if Path(name, "config.json").is_file():
        changed = max(file.stat().st_mtime_ns for file in Path(name).iterdir())
        return Pretrained(name, str(changed))
    repos = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    for offline in (True, False):
        for repo in repos:
            try:
                config = hub.hf_hub_download(repo, "config.json", local_files_only=offline)
            except (OSError, ValueError):
                continue
            return Pretrained(repo, Path(config).parent.name)
    raise RelookError(
        f"Cannot find the model {name!r}. Give a Hugging Face name or a model's folder; "
        "a model's first use needs a network connection."
    )
