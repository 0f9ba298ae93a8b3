"""The settings of a fine-tuning run: the default recipe, and each paper's."""

import math
from dataclasses import dataclass
from typing import Any

from relook.core.choices import DIRECT, Anchor, Method, RecipeName
from relook.core.encoders.models import (
    BASE_ENCODER,
    BASE_MULTILINGUAL,
    SMALL_ENCODER,
    SMALL_MULTILINGUAL,
)


@dataclass(frozen=True)
class Recipe:
    """The defaults here are SharedCon's, as its authors released them."""

    method: str
    encoder: str = BASE_ENCODER
    epochs: int = 6
    batch_size: int = 8
    learning_rate: float = 1e-5
    temperature: float = 0.5  # the papers' τ
    ce_weight: float = 0.75  # the papers' λ
    clusters: int = 25  # SharedCon's K, for each label
    anchor: str = Anchor.CENTROID
    seed: int = 0
    max_tokens: int = 512
    whole_posts: bool = False  # read a longer post in windows, in place of cutting it off
    frozen: float = 0  # the share of the layers, from the bottom, that stay as they are
    anchor_gradients: bool = True
    soft_labels: bool = False  # fit vote shares, ties included, in place of the majority
    scheduled: bool = False  # warm the learning rate up, then let it fall to nothing
    rounded: bool = False  # compute in bfloat16 on a CPU that has it, as CUDA always does


PERSPECTIVES: dict[str, Any] = {
    "encoder": BASE_MULTILINGUAL,
    "epochs": 4,
    "batch_size": 128,
    "learning_rate": 3e-5,
}


def recipe_for(
    method: str,
    posts: int,
    gpu: bool,
    recipe: str = RecipeName.DEFAULT,
    english: bool = True,
    **chosen: Any,
) -> Recipe:
    """Fill in whatever the user has not chosen."""
    settings: dict[str, Any] = {}
    if method == Method.INFONCE:
        settings |= {"temperature": 0.2, "ce_weight": 0.3}
    if recipe == RecipeName.DEFAULT:
        by_size = (
            [SMALL_ENCODER, BASE_ENCODER] if english else [SMALL_MULTILINGUAL, BASE_MULTILINGUAL]
        )
        settings |= _quick(posts, gpu, chosen.get("encoder") or by_size[gpu])
    elif method in (Method.INFONCE, DIRECT):
        settings |= PERSPECTIVES
    settings |= chosen
    if method in (Method.CE, DIRECT):
        settings["ce_weight"] = 1.0
    return Recipe(method, **settings)


def _quick(posts: int, gpu: bool, encoder: str) -> dict[str, Any]:
    return {
        "encoder": encoder,
        # A small dataset needs more passes to take enough steps.
        "epochs": min(6, max(3 if gpu else 2, math.ceil(4000 / max(posts, 1)))),
        "batch_size": 32,
        "learning_rate": 1e-4 if "MiniLM" in encoder else 3e-5,
        "max_tokens": 128,
        "whole_posts": True,
        "frozen": 0 if gpu else 1 / 6,
        "anchor_gradients": gpu,
        "soft_labels": True,
        "scheduled": True,
        "rounded": True,
    }
