"""A round as planned, and the plan in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from relook.core.dataset.round_settings import Role, Settings
from relook.core.errors import counted
from relook.core.rounds import yields

FEWEST = 10  # answered posts in a group, for a report to say anything about it


@dataclass(frozen=True)
class Plan:
    """items, by post_id in the order of sending: key, role, label, wanted, expected and
    implication_id. `lacking` says why the expected corrections are only a guess, if they are.
    """

    settings: Settings
    items: pd.DataFrame
    held_back: pd.DataFrame  # the reserves, best first, and the checks, in the same columns
    lacking: str
    left_out: int  # of the posts that reviewers sent, or that the lead chose
    saved: float = 0  # votes that stopping early is expected to save
    reserves_reached: int = 0  # how many reserves those should pay for
    round: int | None = None  # once it has been started
    files: Sequence[Path] = ()
    link: str = ""  # the annotators' page, within the dashboard

    @property
    def votes(self) -> int:
        return int(self.items.wanted.sum())

    @property
    def likely_posts(self) -> pd.DataFrame:
        """The items, and the reserves that are expected to join them."""
        return pd.concat([self.items, self.held_back.iloc[: self.reserves_reached]])

    @property
    def expected(self) -> float:
        return float(self.likely_posts.expected.sum())

    @property
    def annotators(self) -> int:
        """How many it needs, if none of them has voted on its posts."""
        return int(self.items.wanted.max())

    def __str__(self) -> str:
        roles = self.items.role.value_counts()
        parts = ", ".join(f"{roles[role]:,} {role}" for role in Role if role in roles)
        lines = [
            f"{counted(self.votes, 'vote')} on {counted(len(self.items), 'post')}: {parts}.",
            f"It needs {counted(self.annotators, 'annotator')} to whom these posts are new.",
            *self._yield(),
            *self._remarks(),
        ]
        return " ".join(lines)

    def _yield(self) -> list[str]:
        lines = ["The votes are unlikely to correct any label."]
        if self.expected >= 0.5:
            spent = self.votes - (0 if self.reserves_reached else self.saved)
            about = f"about {counted(round(self.expected), 'label')}"
            lines = [
                f"The votes should correct {about}, one for every {spent / self.expected:,.1f}."
            ]
        if self.lacking:
            lines.append(f"That is only a guess, since {self.lacking}.")
        if self.saved >= 1:
            use = ", which go to the next posts" if self.reserves_reached else ""
            lines.append(
                f"Stopping early should save about {counted(round(self.saved), 'vote')}{use}."
            )
        return lines

    def _remarks(self) -> list[str]:
        settings, items, lines = self.settings, self.items, []
        is_chosen = (items.role == Role.CHOSEN).any()
        if unlabelled := (items.label == "").sum():
            lines.append(f"Of these posts, {unlabelled:,} have no label yet.")
        controls = ((items.role == Role.CONTROL) & (items.label != "")).sum()
        if settings.control and controls < FEWEST and not is_chosen:
            lines.append(
                f"Under {FEWEST} control posts are too few to judge the flags by; for that, raise "
                "the budget or their share of it."
            )
        if (unspent := settings.budget - self.votes) > yields.MOST_NEW and not is_chosen:
            lines.append(f"The other {unspent:,} votes could correct no label that a post has now.")
        if self.left_out and is_chosen:
            lines.append(f"It leaves out {counted(self.left_out, 'post')} of an open round.")
        elif self.left_out:
            lines.append(
                f"Of the posts that reviewers sent, it leaves out {self.left_out:,}: for lack of "
                "votes, as copies of another, or as having the most votes allowed."
            )
        if checks := int((self.held_back.role == Role.CHECK).sum()):
            lines.append(f"Each person also gets up to {counted(checks, 'hidden check')}.")
        if checks < settings.checks:
            lines.append(
                f"A check is a post whose label was kept or changed in Review, and there are "
                f"{checks or 'none'}."
            )
        return lines
