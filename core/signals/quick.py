"""The signals that every scan and training run fits anew, since they take seconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.signals import context, meaning, spelling
from relook.core.signals.folds import Examples
from relook.core.signals.highlights import Explainer
from relook.core.signals.signal import Embed, Signal

# Each is given its name, the examples, their sentence embeddings and a way to embed other texts.
# It gives signals whose names start with that name, and an explainer if it can mark words.
MODELS: dict[str, Callable[[str, Examples, np.ndarray, Embed], Sequence[Signal | Explainer]]] = {
    "sentence embeddings": meaning.fit,
    "character n-grams": spelling.fit,
}


@dataclass(frozen=True)
class QuickSignals:
    signals: list[Signal]
    explainers: list[Explainer]
    context_helps: bool = False


def quick_signals(
    examples: Examples, posts: pd.DataFrame, vectors: np.ndarray, embed: Embed
) -> QuickSignals:
    if not examples.can_learn:
        return QuickSignals([], [])
    alone, explainers = _fitted(examples, vectors, embed)
    is_reply = (posts.context != "").to_numpy()
    if (is_reply & examples.fitted).sum() >= context.LEAST_REPLIES:
        # Fitted on all posts, so that what the others teach carries over to replies' contexts.
        joined = context.in_context(examples, posts)
        together, _ = _fitted(joined, embed(joined.texts), embed, context.IN_CONTEXT)
        together = context.of_replies(together, is_reply)
        if context.helps(joined, is_reply, alone, together):
            return QuickSignals(alone + together, explainers, context_helps=True)
    return QuickSignals(alone, explainers)


def _fitted(
    examples: Examples, vectors: np.ndarray, embed: Embed, suffix: str = ""
) -> tuple[list[Signal], list[Explainer]]:
    made = [x for name, fit in MODELS.items() for x in fit(name + suffix, examples, vectors, embed)]
    return [x for x in made if isinstance(x, Signal)], [x for x in made if isinstance(x, Explainer)]
