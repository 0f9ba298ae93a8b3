"""What the review so far says of each direction: a label, and the one that would replace it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, softmax

from relook.core.dataset.ratings import MOST_POINTS

DIRECTION = ["from_label", "to_label"]
ENOUGH = 10  # verdicts, before a direction's review is taken to say anything
MOST_VERDICTS = 500
AHEAD = 20  # reviews
FEW = 6  # directions, which can all be listed
WORTH_IT = 0.1  # of reviews that change a label
# How far a direction's scores may be off, in log odds.
SHIFTS, SPREAD = np.linspace(-12, 12, 481), 2


@dataclass(frozen=True)
class Direction:
    from_label: str
    to_label: str
    flags: int
    open: int
    reviewed: int  # labels that a reviewer kept or changed
    confirmed: int  # those that they changed
    expected: float  # the share of the next reviews that should; NaN where nothing says

    @property
    def spent(self) -> bool:
        return self.reviewed >= ENOUGH and self.expected < WORTH_IT

    @property
    def title(self) -> str:
        return f"{self.from_label} → {self.to_label}"

    @property
    def state(self) -> str:
        words = f"{self.open:,} open"
        if self.reviewed:
            share = self.confirmed / self.reviewed
            words += f", {self.confirmed:,} of {self.reviewed:,} confirmed ({share:.0%})"
        if self.spent:
            return f"{words}; going on no longer pays"
        if self.reviewed >= ENOUGH and self.expected > 0:
            where = "next" if self.open else "past the flags"
            return f"{words}; expect {self.expected:.0%} {where}"
        return words


@dataclass(frozen=True)
class Errors:
    """The errors queue, in the light of the review.

    An item's `chance` is its score, corrected by its direction's verdicts. It is NaN while neither
    they nor the dataset's votes have checked the score.
    """

    items: pd.DataFrame
    directions: list[Direction]  # the most flagged first

    @classmethod
    def of(cls, items: pd.DataFrame) -> Errors:
        """`items` have `settled`, and `verdict`: 1 for a changed label and 0 for a kept one."""
        chances, directions = np.where(items.checked, items.score, np.nan), []
        used = items[["score", "flagged", "checked", "settled", "verdict"]]
        # A long scale has hundreds of directions. None is listed, and verdicts count for all that
        # go the same way.
        scale = items.from_label.astype("category").cat
        pooled = scale.ordered and len(scale.categories) > MOST_POINTS
        groups = items.groupby(items.to_label > items.from_label if pooled else DIRECTION).indices
        for rows in groups.values():
            from_label, to_label = (items[column].iloc[rows[0]] for column in DIRECTION)
            own = used.iloc[rows]
            reviewed, waiting = _reviewed(own), ~own.settled.to_numpy()
            if len(reviewed) >= ENOUGH:
                chances[rows] = expit(_log_odds(own.score) + _shift(reviewed))
            if not pooled and (own.flagged.any() or len(reviewed) or len(groups) <= FEW):
                direction = Direction(
                    from_label,
                    to_label,
                    flags=int(own.flagged.sum()),
                    open=int(own.flagged[waiting].sum()),
                    reviewed=len(reviewed),
                    confirmed=int(reviewed.verdict.sum()),
                    expected=float(pd.Series(chances[rows[waiting][:AHEAD]]).mean()),
                )
                directions.append(direction)
        return cls(items.assign(chance=chances), sorted(directions, key=lambda one: -one.flags))

    def open_items(self, past_flags: bool) -> pd.DataFrame:
        """A direction that no longer pays comes after the others."""
        items = self.items[~self.items.settled & (self.items.flagged | past_flags)]
        spent = [within(items, d.from_label, d.to_label) for d in self.directions if d.spent]
        return items.iloc[np.lexsort([np.any(spent, axis=0), ~items.flagged])] if spent else items


def within(items: pd.DataFrame, from_label: str | None, to_label: str | None) -> pd.Series:
    """Which items go from this label and to that one. None stands for any."""
    matches = pd.Series(True, items.index)
    for column, label in zip(DIRECTION, (from_label, to_label), strict=True):
        matches &= label is None or items[column] == label
    return matches


def _reviewed(items: pd.DataFrame) -> pd.DataFrame:
    """A verdict from far down, as one in bulk may be, says nothing of where the review is."""
    reach = items.flagged.sum() + 2 * items.verdict.count()
    return items.head(reach).dropna(subset="verdict")


def _shift(reviewed: pd.DataFrame) -> float:
    """The one that gives the expected yield. That falls down a queue, so later verdicts decide."""
    latest = reviewed.tail(np.clip(len(reviewed) // 2, AHEAD, MOST_VERDICTS))
    signs = 2 * latest.verdict.to_numpy() - 1
    shifted = _log_odds(latest.score) + SHIFTS[:, None]
    belief = softmax(log_expit(signs * shifted).sum(axis=1) - SHIFTS**2 / (2 * SPREAD**2))
    yields = expit(shifted).mean(axis=1)
    return float(np.interp(belief @ yields, yields, SHIFTS))


def _log_odds(scores: pd.Series) -> np.ndarray:
    return logit(scores.to_numpy().clip(1e-6, 1 - 1e-3))
