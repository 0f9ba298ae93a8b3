"""A training run's state on disk, under a name that only the same run would give it."""

import hashlib
import pickle
from pathlib import Path
from typing import Any

import torch

from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe


def name(start: Encoder, recipe: Recipe, *posts: Posts) -> str:
    digest = hashlib.sha256(repr((start.source, start.labels, recipe)).encode())
    for field in (field for some in posts for field in vars(some).values() if field is not None):
        digest.update(repr(field.tolist()).encode() if field.dtype == object else field.tobytes())
    return f"{digest.hexdigest()[:32]}.pt"


def save(file: Path, state: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # Renamed once it is whole, so that a kill cannot leave half a checkpoint.
    torch.save(state, file.with_suffix(".part"))
    file.with_suffix(".part").replace(file)


def load(file: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged. Training then starts over, and reaches the same model."""
    try:
        return torch.load(file, map_location="cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError):
        return None
