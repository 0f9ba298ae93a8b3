"""Reading a reply together with what came before it, where that helps out of fold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relook.core.dataset.fields import with_context
from relook.core.signals.calibration import beats
from relook.core.signals.folds import Examples
from relook.core.signals.signal import Signal
from relook.core.signals.stack import stack

IN_CONTEXT = " in context"  # in the name of a signal that has read it
LEAST_REPLIES = 20  # to learn from


def in_context(examples: Examples, posts: pd.DataFrame) -> Examples:
    """The same posts in the same folds, with their contexts in their texts."""
    return replace(examples, texts=with_context(posts).tolist(), families=examples.groups)


def of_replies(signals: list[Signal], is_reply: np.ndarray) -> list[Signal]:
    """Silent on other posts, so that the stack weighs all signals afresh for replies."""
    return [replace(s, outputs=np.where(is_reply[:, None], s.outputs, np.nan)) for s in signals]


def helps(
    joined: Examples, is_reply: np.ndarray, alone: list[Signal], together: list[Signal]
) -> bool:
    both, post_alone = stack(joined, alone + together), stack(joined, alone)
    # A stock reply is fresh evidence in each new context.
    return beats(replace(joined, families=None), is_reply, both, post_alone, standard_errors=1)
