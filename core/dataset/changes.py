"""What a batch does to a dataset."""

from dataclasses import dataclass, field

import pandas as pd

from relook.core.dataset.fields import metadata_table
from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import counted, listed

NOUNS = {
    "new_posts": "new post",
    "new_votes": "new vote",
    "new_implications": "new implication",
    "replaced_votes": "replaced vote",
    "reopened_decisions": "reopened decision",
    "changed_labels": "changed label",
    "new_ties": "new tie",
    "updated_posts": "updated post",
}


@dataclass
class Changes:
    new_posts: int = 0
    new_votes: int = 0  # with those that replace one
    new_implications: int = 0
    replaced_votes: int = 0
    reopened_decisions: int = 0  # outvoted, or for a post that was sent back, answered
    changed_labels: int = 0  # of posts that had one
    first_labels: int = 0  # of known posts that had none
    new_ties: int = 0  # on known posts
    updated_posts: int = 0  # in their context, their split or a column of the user's
    known_texts: int = 0  # new posts whose text the dataset has under another id
    new_labels: list[str] = field(default_factory=list)

    @classmethod
    def between(cls, before: Snapshot, after: Snapshot) -> Changes:
        """`after` has every post that `before` has."""
        old, new = before.posts, after.posts.loc[before.posts.index]
        gained = _tallies(after).sub(_tallies(before), fill_value=0)
        return cls(
            new_posts=len(after.posts) - len(old),
            new_votes=int(gained.clip(lower=0).sum()),
            new_implications=len(after.implications) - len(before.implications),
            replaced_votes=int(-gained.clip(upper=0).sum()),
            reopened_decisions=int(
                (
                    (old.decided & ~new.decided) | ((old.status == "sent") & (new.status != "sent"))
                ).sum()
            ),
            changed_labels=int(((old.label != "") & (old.label != new.label)).sum()),
            first_labels=int(((old.label == "") & (new.label != "")).sum()),
            new_ties=int((new.tied & ~old.tied).sum()),
            updated_posts=_updated(old, new),
            new_labels=[label for label in after.labels if label not in before.labels],
        )

    @property
    def effects(self) -> str:
        """All but the counts of zero, in words."""
        parts = [counted(n, noun) for name, noun in NOUNS.items() if (n := getattr(self, name))]
        if self.known_texts:
            parts.append(f"{counted(self.known_texts, 'known text')} under another id")
        if self.new_labels:
            parts.append(
                f"{counted(len(self.new_labels), 'new label')} ({listed(self.new_labels)})"
            )
        return ", ".join(parts) or "nothing"

    @property
    def undoing(self) -> list[str]:
        """What taking the batch back does, as clauses that follow "it"."""
        gone = {
            "post": self.new_posts,
            "vote": self.new_votes,
            "implication": self.new_implications,
        }
        back = {"replaced vote": self.replaced_votes, "reopened decision": self.reopened_decisions}
        clauses = {
            "removes {}": gone,
            "brings back {}": back,
            "changes {}": {"label": self.changed_labels},
            "leaves {} without a label": {"post": self.first_labels},
            "restores the earlier columns of {}": {"post": self.updated_posts},
        }
        words = [
            clause.format(", ".join(counted(n, noun) for noun, n in amounts.items() if n))
            for clause, amounts in clauses.items()
            if any(amounts.values())
        ]
        return words + [f"drops {listed(self.new_labels)} from the labels"] * bool(self.new_labels)


def _tallies(snapshot: Snapshot) -> pd.Series:
    return snapshot.votes.value_counts(["post_id", "annotator", "label"], sort=False)


def _updated(old: pd.DataFrame, new: pd.DataFrame) -> int:
    respelled = old.metadata != new.metadata
    columns = (metadata_table(posts.metadata[respelled]) for posts in (old, new))
    first, second = pd.DataFrame.align(*columns, fill_value="")
    differs = (old.context != new.context) | (old.split != new.split)
    return int((differs | old.index.isin(old.index[respelled][first.ne(second).any(axis=1)])).sum())
