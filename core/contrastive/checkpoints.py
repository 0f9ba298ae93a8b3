"""A training run's state on disk, under a name that only the same run would give it."""

import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any

import torch

from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe
from relook.core.files import replacing


def name(start: Encoder, recipe: Recipe, *posts: Posts) -> str:
    described = json.dumps([vars(start.source), start.labels, vars(recipe)])
    digest = hashlib.sha256(described.encode())
    for field in (field for some in posts for field in vars(some).values() if field is not None):
        digest.update(repr(field.tolist()).encode() if field.dtype == object else field.tobytes())
    return f"{digest.hexdigest()[:32]}.pt"


def save(file: Path, state: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as output:
        torch.save(state, output)


def load(file: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged. Training then starts over, and reaches the same model."""
    return torch.load(file, map_location="cpu", weights_only=True) if is_sound(file) else None


def is_sound(file: Path) -> bool:
    """torch ignores the checksums that it writes, and would load changed weights."""
    try:
        with zipfile.ZipFile(file) as archive:
            return archive.testzip() is None
    except Exception:  # damage to a header can raise nearly anything
        return False
