"""In a few words, how one annotator differs from the others."""

from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.questions import YES
from relook.core.dataset.ratings import places
from relook.core.errors import counted, listed
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.carelessness import CLEAR
from relook.core.signals.guessing import FEWEST

TOO_FEW, IN_LINE = "too few shared posts to tell", "in line with the others"
CONSTANT, RANDOM, GUESSES = "nearly always one answer", "answers look random", "often guesses"
CONTRARY, MINORITY = "answers the opposite of the others", "sides with a minority"
AGREES_LESS = "agrees less than the others"
LEAST_LEAN = 0.05  # of their votes, or of a scale's length
MOSTLY = 0.75  # of their work
UNCLEAR = 0.5  # a share of guessing that their votes cannot rule out
GUESSING = ("guessing", "guessing_low", "guessing_high")


def verdict(
    current: CurrentLabels,
    label: str,
    own: np.ndarray,
    others: np.ndarray,
    assessed: dict[str, Any],
) -> dict[str, Any]:
    """Their pattern and `careless`, and the estimate of guessing where it applies.

    `own` and `others` count votes by post and label, and `assessed` is their `carelessness`.
    """
    if len(own) < FEWEST:
        return {"pattern": TOO_FEW, "careless": 0}
    others = others / others.sum(axis=1, keepdims=True)
    if assessed["constant"]:
        pattern = CONSTANT
    elif assessed["careless"]:
        pattern = RANDOM if assessed["guessing"] >= MOSTLY else GUESSES
    elif assessed["minority"] or assessed["contrary"]:
        pattern = MINORITY if assessed["minority"] else CONTRARY
    else:
        pattern = _lean(current, label, own - others) or _without_lean(assessed)
    figures = {name: assessed[name] for name in GUESSING}
    return {"pattern": pattern, "careless": int(assessed["careless"])} | figures


def summary(people: pd.DataFrame) -> str:
    """Of the table of annotators, in a sentence or two."""
    people = people.sort_values("careless", ascending=False).drop_duplicates("annotator")
    named = people[people.careless == 1].sort_values("guessing", ascending=False).annotator
    unclear = ((people.careless == 0) & ~(people.guessing_high < UNCLEAR)) & ~people.pattern.isin(
        [MINORITY, CONTRARY]
    )
    if unclear.all():
        return (
            "There are too few shared votes to tell who guesses. That takes at least three people, "
            f"each with {FEWEST} or more posts that others voted on too."
        )
    words = "Nobody looks careless."
    if len(named):
        verb = "looks" if len(named) == 1 else "look"
        words = f"{counted(len(named), 'annotator')} {verb} careless: {listed(named, 8)}."
    few = f" For {unclear.sum():,} of {len(people):,} there are too few shared votes to tell."
    return words + few * bool(unclear.any())


def _lean(current: CurrentLabels, label: str, gaps: np.ndarray) -> str:
    """The largest one, if any is clear."""
    values, option = current.values, current.dataset.question.option
    if values is not None:
        gaps, leans = gaps @ places(values)[:, None], [["rates lower", "rates higher"]]
    else:
        # Of two labels, one says it all.
        labels = [YES if option else label] if len(current.labels) == 2 else current.labels
        gaps = gaps[:, [current.labels.index(one) for one in labels]]
        leans = [
            [f"chooses “{option or one}” {how} often" for how in ("less", "more")] for one in labels
        ]
    means = gaps.mean(axis=0)
    sure = abs(means) * (abs(means) > CLEAR * gaps.std(axis=0) / len(gaps) ** 0.5)
    return leans[sure.argmax()][int(means[sure.argmax()] > 0)] if sure.max() > LEAST_LEAN else ""


def _without_lean(assessed: dict[str, Any]) -> str:
    if assessed["noisy"]:
        return AGREES_LESS
    return IN_LINE if assessed["guessing_high"] < UNCLEAR else TOO_FEW
