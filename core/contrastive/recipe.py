"""The settings of a fine-tuning run."""

import math
from dataclasses import dataclass
from typing import Any

from relook.core.choices import Method
from relook.core.models import BASE_ENCODER, SMALL_ENCODER


@dataclass(frozen=True)
class Recipe:
    method: str
    encoder: str
    epochs: int
    learning_rate: float
    temperature: float  # the papers' τ
    ce_weight: float  # the papers' λ
    seed: int = 0
    batch_size: int = 32
    max_tokens: int = 128
    clusters: int = 25  # SharedCon's K, for each label
    anchor_refresh: int = 20  # steps between encodings of the anchors; 0 trains through them


def default_recipe(method: str, posts: int, gpu: bool, **chosen: Any) -> Recipe:
    """Fill in whatever the user has not chosen."""
    chosen = {name: value for name, value in chosen.items() if value is not None}
    encoder = chosen.get("encoder", BASE_ENCODER if gpu else SMALL_ENCODER)
    weights = {Method.CE: (1.0, 1.0), Method.SHAREDCON: (0.5, 0.75), Method.INFONCE: (0.2, 0.3)}
    temperature, ce_weight = weights[Method(method)]
    defaults = {
        "encoder": encoder,
        # A small dataset needs more passes to take enough steps.
        "epochs": min(6, max(3 if gpu else 2, math.ceil(4000 / max(posts, 1)))),
        "learning_rate": 1e-4 if "MiniLM" in encoder else 3e-5,
        "temperature": temperature,
        "ce_weight": ce_weight,
        "anchor_refresh": 0 if gpu else 20,
    }
    return Recipe(method, **defaults | chosen)
