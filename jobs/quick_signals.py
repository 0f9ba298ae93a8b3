"""The signals that every scan and training run fits anew, since they take seconds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.flags import context, heads, highlights
from relook.core.flags.folds import Examples
from relook.core.flags.highlights import Explainer
from relook.core.flags.ngrams import Ngrams
from relook.core.flags.signal import Signal


@dataclass(frozen=True)
class QuickSignals:
    signals: list[Signal]
    explainers: list[Explainer]
    context_helps: bool = False


def quick_signals(
    examples: Examples,
    posts: pd.DataFrame,
    vectors: np.ndarray,
    embed: Callable[[list[str]], np.ndarray],
) -> QuickSignals:
    if not examples.can_learn:
        return QuickSignals([], [])
    ngrams = Ngrams(examples.texts)
    meaning, spelling = _heads(examples, vectors, ngrams)
    alone = meaning.signals + spelling.signals
    explainers = [highlights.by_ngrams(examples, ngrams, spelling.weights)]

    is_reply = (posts.context != "").to_numpy()
    if (is_reply & examples.fitted).sum() >= context.LEAST_REPLIES:
        # Fitted on all posts, so that what the others teach carries over to replies' contexts.
        texts = context.in_context(posts).tolist()
        meaning, spelling = _heads(examples, embed(texts), Ngrams(texts), context.IN_CONTEXT)
        together = context.of_replies(meaning.signals + spelling.signals, is_reply)
        if context.helps(examples, is_reply, alone, together):
            return QuickSignals(alone + together, explainers, context_helps=True)
    return QuickSignals(alone, explainers)


def _heads(
    examples: Examples, vectors: np.ndarray, ngrams: Ngrams, suffix: str = ""
) -> tuple[heads.Head, heads.Head]:
    return (
        heads.head(f"sentence embeddings{suffix}", examples, heads.curved(examples, vectors), 3),
        heads.head(f"character n-grams{suffix}", examples, ngrams.features, 6, counts=True),
    )
