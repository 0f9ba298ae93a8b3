"""Why a label is in doubt, in words that claim no more than the data shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.flags.duplicates import Duplicates
from relook.core.flags.noise import BLATANT, likelihood_ratios

NOTABLE_BIAS = 0.25  # of the post's votes


@dataclass(frozen=True)
class Reasons:
    snapshot: Snapshot
    duplicates: Duplicates
    chances: np.ndarray  # a row for each item
    skilled: bool
    nearest: int  # how many of a post's nearest posts were looked at

    def of(self, items: pd.DataFrame) -> list[str]:
        if items.empty:
            return []
        ratios = likelihood_ratios(self.chances, items.label.to_numpy(), items.rival.to_numpy())
        names = [f"“{label}”" for label in self.snapshot.labels]
        return [self._reason(item, names) for item in items.assign(ratio=ratios).itertuples()]

    def _reason(self, item: Any, names: list[str]) -> str:
        anchoring = f" It is the anchor of {item.followers:,} other posts." * (item.followers > 1)
        if self.duplicates.copies[item.row]:
            return self.duplicates.describe(item.row) + anchoring
        label, rival = names[item.label], names[item.rival]
        own = self.duplicates.counts[item.row, item.label]
        words = f"{_support(own, item.votes)} {label}{self._models_view(item, label, rival)}."
        if item.bias > NOTABLE_BIAS * item.votes:
            who = "annotator picks" if item.votes == 1 else "annotators pick"
            words += f" Its {who} {label} more readily than others do."
        if item.twin_label >= 0:
            words += f" A near-duplicate is labelled {names[item.twin_label]}."
        elif item.alike:
            verb = "is" if item.alike == 1 else "are"
            words += f" {item.alike} of its {self.nearest} nearest posts {verb} {rival}."
        return words + anchoring

    def _models_view(self, item: Any, label: str, rival: str) -> str:
        if not self.skilled:
            return ", and in this dataset the text does not tell the labels apart"
        if item.checked and item.votes > 1:
            expected = self.chances[item.Index]
            joint = "but" if expected[item.rival] > expected[item.label] else "and"
            share = min(expected[item.rival], 0.99)
            return (
                f", {joint} from the text the model expects {share:.0%} of annotators to choose "
                f"{rival}"
            )
        if item.ratio <= 1:
            return f", and it reads like other posts labelled {label}"
        return f", but it reads {'far ' * (item.ratio >= BLATANT)}more like posts labelled {rival}"


def _support(votes: int, total: int) -> str:
    if votes == total:
        return "Its only vote is" if total == 1 else f"All {total} votes are"
    return f"{votes} of {total} votes {'is' if votes == 1 else 'are'}"
