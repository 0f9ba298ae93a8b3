"""A second opinion: what a model from outside Relook makes of some posts. It is never a vote."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

CHANCE = "chance_of_"  # before a label's name
SWAPPED = 0  # the implication_id of a post that was paired with another post's implication


class Subject(StrEnum):
    LABELS = "labels"
    IMPLICATIONS = "implications"


KEYS = {Subject.LABELS: ["post_id"], Subject.IMPLICATIONS: ["post_id", "wording"]}


@dataclass(frozen=True)
class Opinion:
    """rows, on labels: post_id, reason, and chance_of_LABEL for each label
    rows, on implications: post_id, implication_id, wording (as it was judged), fits (from 0 to 1),
        reason, rewrite

    Texts are empty where there is none. Once stored, each row has its batch's `saw_label`.
    """

    name: str
    subject: Subject
    rows: pd.DataFrame
    saw_labels: bool = False  # whether it was trained on this dataset's labels
    is_blind: bool = False  # whether Relook itself asked for it, and so knows that it saw none

    @property
    def identity(self) -> tuple[str, Subject]:
        return self.name, self.subject

    def saw(self, post_ids: pd.Index) -> np.ndarray:
        return post_ids.isin(self.rows.post_id[self.rows.saw_label])

    def chances(self, post_ids: pd.Index, labels: list[str]) -> np.ndarray:
        """One row a post, with NaN where it says nothing. A label that came later gets 0."""
        own = self.rows.set_index("post_id").reindex(columns=[CHANCE + n for n in labels])
        own = own.fillna(0).reindex(post_ids).to_numpy(np.float64)
        totals = own.sum(axis=1, keepdims=True)
        return own / np.where(totals > 0, totals, np.nan)
