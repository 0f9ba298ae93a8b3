"""The signals that every scan and training run fits anew, since they take seconds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.signals import context, heads, highlights
from relook.core.signals.folds import Examples
from relook.core.signals.highlights import Explainer
from relook.core.signals.ngrams import Ngrams
from relook.core.signals.passages import by_passage
from relook.core.signals.signal import Signal

Embed = Callable[[list[str]], np.ndarray]


@dataclass(frozen=True)
class QuickSignals:
    signals: list[Signal]
    explainers: list[Explainer]
    context_helps: bool = False


def quick_signals(
    examples: Examples,
    posts: pd.DataFrame,
    vectors: np.ndarray,
    embed: Embed,
) -> QuickSignals:
    if not examples.can_learn:
        return QuickSignals([], [])
    alone, explainer = _fitted(examples, vectors, embed)
    is_reply = (posts.context != "").to_numpy()
    if (is_reply & examples.fitted).sum() >= context.LEAST_REPLIES:
        # Fitted on all posts, so that what the others teach carries over to replies' contexts.
        joined = context.in_context(examples, posts)
        together, _ = _fitted(joined, embed(joined.texts), embed, context.IN_CONTEXT)
        together = context.of_replies(together, is_reply)
        if context.helps(joined, is_reply, alone, together):
            return QuickSignals(alone + together, [explainer], context_helps=True)
    return QuickSignals(alone, [explainer])


def _fitted(
    examples: Examples, vectors: np.ndarray, embed: Embed, suffix: str = ""
) -> tuple[list[Signal], Explainer]:
    signals = _by_meaning(f"sentence embeddings{suffix}", examples, vectors, embed)
    ngrams = Ngrams(examples.texts)
    spelling = heads.head(f"character n-grams{suffix}", examples, ngrams.features, 6, counts=True)
    return signals + spelling.signals, highlights.by_ngrams(examples, ngrams, spelling.fit.weights)


def _by_meaning(name: str, examples: Examples, vectors: np.ndarray, embed: Embed) -> list[Signal]:
    nystrom = heads.Nystrom(examples, vectors)
    head = heads.head(name, examples, nystrom.features, 3)
    return head.signals + by_passage(examples, head, nystrom, embed)
