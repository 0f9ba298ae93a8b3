"""Checking the training settings that a user chooses, before any job is made of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from relook.core.choices import DIRECT, Anchor, Method, RecipeName, choose
from relook.core.errors import RelookError, listed

METHODS = (*Method, DIRECT)
CONTRASTIVE = (Method.AUGCON, Method.IMPCON, Method.SHAREDCON, Method.INFONCE)


@dataclass(frozen=True)
class Setting:
    title: str
    read: Callable[[Any], Any]  # raises ValueError with what it wants
    methods: tuple[str, ...] = METHODS  # those that it has an effect on


def _number(kind: type, low: float, high: float) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        try:
            number = float(value) if isinstance(value, Real | str) else math.nan
        except ValueError:
            number = math.nan
        if not low <= number <= high or kind(number) != number:
            whole = "whole " if kind is int else ""
            raise ValueError(f"a {whole}number from {low:,} to {high:,}")
        return kind(number)

    return read


def _model(name: Any) -> str:
    if not str(name).strip():
        raise ValueError("a Hugging Face name or a model's folder")
    return str(name)


MODEL_SETTINGS = ("encoder", "sentence_encoder")
SETTINGS = {
    "recipe": Setting("Recipe", lambda name: str(choose(RecipeName, name))),
    "encoder": Setting("Encoder", _model),
    "epochs": Setting("Epochs", _number(int, 1, 100_000)),
    "batch_size": Setting("Batch size", _number(int, 1, 4096)),
    "learning_rate": Setting("Learning rate", _number(float, 1e-9, 1)),
    "temperature": Setting("τ", _number(float, 0.001, 100), CONTRASTIVE),
    "ce_weight": Setting("λ", _number(float, 0.001, 1), CONTRASTIVE),
    "clusters": Setting("K", _number(int, 1, 100_000), (Method.SHAREDCON,)),
    "anchor": Setting("Anchor", lambda name: str(choose(Anchor, name)), (Method.SHAREDCON,)),
    "sentence_encoder": Setting("Sentence encoder", _model, CONTRASTIVE[:3]),
    "paraphrases": Setting("Paraphrases", str, CONTRASTIVE[:2]),
    "seed": Setting("Seed", _number(int, 0, 2**32 - 1)),
}


def checked(name: str, value: Any) -> Any:
    if name not in SETTINGS:
        raise RelookError(f"{name!r} is not a setting. Use {listed(SETTINGS)}.")
    try:
        return SETTINGS[name].read(value)
    except ValueError as error:
        raise RelookError(f"The {name.replace('_', ' ')} must be {error}, not {value!r}.") from None


def check_effect(name: str, methods: list[str]) -> None:
    if not set(methods) & set(SETTINGS[name].methods):
        users = listed(SETTINGS[name].methods)
        raise RelookError(
            f"The {name} setting is for {users} only. Leave it out, or use that method."
        )


def comma_separated(text: str) -> list[str]:
    return [value.strip() for value in text.split(",") if value.strip()]
