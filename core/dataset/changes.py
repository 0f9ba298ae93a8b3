"""What a batch does to a dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from relook.core.dataset.fields import metadata_table
from relook.core.dataset.questions import Answered
from relook.core.dataset.record import Record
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
    new_questions: list[str] = field(default_factory=list)  # of a dataset that had others

    @classmethod
    def between(cls, states: Iterable[tuple[Record, Record]]) -> Changes:
        """Given each whole question before and after. After has every post that before has."""
        changes = cls()
        for place, records in enumerate(states):
            before, after = map(Snapshot.of, records)
            gained = _tallies(after).sub(_tallies(before), fill_value=0)
            changes.new_votes += int(gained.clip(lower=0).sum())
            changes.replaced_votes -= int(gained.clip(upper=0).sum())
            if not place:
                changes.new_posts = len(after.posts) - len(before.posts)
                changes.new_implications = len(after.implications) - len(before.implications)
                changes.updated_posts = _updated(before.posts, after.posts.loc[before.posts.index])
            for part in records[1].question.parts(records[1].question.labels_in(after.labels)):
                if part.option:
                    before, after = (Snapshot.of(one.about(part)) for one in records)
                changes._count_labels(before.posts, after.posts.loc[before.posts.index])
        return changes

    def list_new_names(self, before: Answered, after: Answered) -> None:
        """The labels and the questions that only the later state has."""
        known = {question.name: labels for question, labels in before.items()}
        self.new_labels, self.new_questions = [], []
        for place, (question, labels) in enumerate(after.items()):
            if question.name in known or not (known or place):
                old = known.get(question.name, ())
                self.new_labels += [one for one in labels if one not in old]
            else:
                self.new_questions.append(question.name)

    def _count_labels(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        answered = (old.status == "sent") & (new.status != "sent")
        self.reopened_decisions += int(((old.decided & ~new.decided) | answered).sum())
        self.changed_labels += int(((old.label != "") & (old.label != new.label)).sum())
        self.first_labels += int(((old.label == "") & (new.label != "")).sum())
        self.new_ties += int((new.tied & ~old.tied).sum())

    @property
    def effects(self) -> str:
        """All but the counts of zero, in words."""
        parts = [counted(n, noun) for name, noun in NOUNS.items() if (n := getattr(self, name))]
        if self.known_texts:
            parts.append(f"{counted(self.known_texts, 'known text')} under another id")
        for noun, names in {
            "new label": self.new_labels,
            "new question": self.new_questions,
        }.items():
            parts += [f"{counted(len(names), noun)} ({listed(names)})"] * bool(names)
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
        dropped = {"labels": self.new_labels, "questions": self.new_questions}
        return words + [f"drops {listed(v)} from the {kind}" for kind, v in dropped.items() if v]


def _tallies(snapshot: Snapshot) -> pd.Series:
    return snapshot.given_votes.value_counts(["post_id", "annotator", "label"], sort=False)


def _updated(old: pd.DataFrame, new: pd.DataFrame) -> int:
    respelled = old.metadata != new.metadata
    columns = (metadata_table(posts.metadata[respelled]) for posts in (old, new))
    first, second = pd.DataFrame.align(*columns, fill_value="")
    differs = (old.context != new.context) | (old.split != new.split)
    return int((differs | old.index.isin(old.index[respelled][first.ne(second).any(axis=1)])).sum())
