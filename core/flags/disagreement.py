"""Likely disagreement: would a panel split?"""

import numpy as np
import pandas as pd

from relook.core.flags.conflicts import Conflicts
from relook.core.flags.folds import Examples
from relook.core.flags.posterior import chance_of_split
from relook.core.flags.signal import Signal
from relook.core.flags.stack import DEFAULT_CONCENTRATION
from relook.core.standing import Standing

# With no repeated votes to learn from, flag what the model finds less clear than this.
UNCLEAR = np.array([[0.6, 0.4]]) * DEFAULT_CONCENTRATION


def flag_disagreement(
    standing: Standing,
    conflicts: Conflicts,
    examples: Examples,
    priors: np.ndarray,
    vote: Signal | None = None,
) -> pd.DataFrame:
    """score, flagged and reason, by post_id. Votes count once a post has two or more."""
    counts, panel = conflicts.counts, panel_size(examples)
    repeated, split = counts.sum(axis=1) > 1, (counts > 0).sum(axis=1) > 1
    # Where there is no model, a split vote still speaks for itself.
    flat = DEFAULT_CONCENTRATION / max(counts.shape[1], 1)
    scored = np.isfinite(priors).any(axis=1)
    priors = np.where(scored[:, None], priors, flat)

    threshold = _threshold(examples, chance_of_split(priors, panel), scored, panel)
    scores = chance_of_split(priors + counts * repeated[:, None], panel)
    scores = np.where(split, np.maximum(scores, threshold), scores)
    flagged = scores >= threshold
    tallies, learned = standing.tallies().tolist(), examples.can_learn_disagreement
    # Single votes cannot teach the stack to weigh neighbours from other datasets, so they decide.
    borrowed = np.zeros_like(repeated)
    if vote and not learned:
        borrowed = vote.known & ~repeated
        scores[borrowed], flagged[borrowed] = (
            vote.outputs[borrowed, 0],
            vote.outputs[borrowed, 1] >= 0.5,
        )

    def reason(row: int) -> str:
        if conflicts.copies[row]:
            return conflicts.describe(row)
        chance = f"a {scores[row]:.0%} chance that {panel} new annotators would not all agree"
        if split[row]:
            return f"Its votes already split ({tallies[row]}), and there is {chance}."
        if repeated[row]:
            return f"Its votes agree ({tallies[row]}), but there is {chance}."
        if borrowed[row]:
            return f"Annotators split on {scores[row]:.0%} of the nearest posts in other datasets."
        if learned:
            return f"From the text alone, there is {chance}."
        best = priors[row].argmax()
        return (
            f"The model is {priors[row, best] / priors[row].sum():.0%} sure of "
            f"“{standing.labels[best]}”. Too few posts have several votes to check whether "
            "annotators split where it is unsure."
        )

    rows = np.flatnonzero(scored | split)
    columns = {"score": scores[rows], "flagged": flagged[rows]}
    return pd.DataFrame(
        columns | {"reason": [reason(row) for row in rows.tolist()]},
        index=standing.posts.index[rows],
    )


def panel_size(examples: Examples) -> int:
    """The dataset's usual number of votes on a post, and at least three."""
    sizes = examples.counts[examples.fitted & examples.repeated].sum(axis=1)
    return max(3, int(np.median(sizes))) if len(sizes) else 3


def best_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """The cut with the highest macro-F1, where a score at or above it means yes."""
    order = np.argsort(-scores, kind="stable")
    scores, hits = scores[order], np.cumsum(truth[order])
    said_yes, positives, total = np.arange(1, len(scores) + 1), truth.sum(), len(scores)
    rejections = total - positives - (said_yes - hits)
    f1 = hits / (said_yes + positives) + rejections / np.maximum(
        2 * total - said_yes - positives, 1
    )
    can_cut = np.append(scores[1:] < scores[:-1], True)
    return float(scores[np.where(can_cut, f1, -1).argmax()])


def _threshold(examples: Examples, forecasts: np.ndarray, scored: np.ndarray, panel: int) -> float:
    known = examples.fitted & examples.repeated & scored
    if examples.can_learn_disagreement and known.any():
        return best_threshold(forecasts[known], examples.split[known])
    return float(chance_of_split(UNCLEAR, panel)[0])
