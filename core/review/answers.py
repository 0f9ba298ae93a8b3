"""A post's answers to all of a dataset's questions, for one card to show."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from relook.core.choices import Action, Concern
from relook.core.dataset.questions import Question
from relook.core.dataset.snapshot import Snapshot
from relook.core.review import queues
from relook.core.store import datasets, runs
from relook.core.store.datasets import Dataset

ERRORS = "errors"
type Verdicts = Mapping[Question, tuple[str, str]]  # an action and a label for each


@dataclass(frozen=True)
class Answer:
    question: Question
    labels: list[str]
    label: str  # empty if it has none
    votes: list[int]  # for each label
    status: str
    is_flagged: bool  # with an open flag that a decision on the card settles
    suggestion: str


def gather(dataset: Dataset, post_ids: Collection[int], queue: str) -> dict[int, list[Answer]]:
    """By post_id. Flags count from the errors queue and from `queue`."""
    answers: dict[int, list[Answer]] = defaultdict(list)
    if len(dataset.parts) < 2 or not len(post_ids):
        return answers
    for part, snapshot in datasets.load_parts(dataset, post_ids).items():
        flags = _open_flags(dataset.about(part), post_ids, queue)
        posts, votes = snapshot.posts, snapshot.counts.to_numpy().tolist()
        for post_id, label, status, own in zip(
            posts.index, posts.label, posts.status, votes, strict=True
        ):
            flag = post_id in flags, flags.get(post_id, "")
            answers[post_id].append(Answer(part, snapshot.labels, label, own, status, *flag))
    return answers


def still_meant(dataset: Dataset, post_id: int, seen: int, others: Verdicts) -> Verdicts:
    """Of a card's other answers, all that were changed, and the rest if they are still as shown.

    An answer that was merely left alone must not take back a later decision or later votes.
    """

    def is_as_shown(question: Question, label: str) -> bool:
        record = datasets.record(dataset.about(question), [post_id])
        decided = record.decisions.id[record.decisions.concern == Concern.LABEL]
        now = Snapshot.of(record).posts.label.get(post_id)
        return label in ("", now) and not (decided > seen).any()

    return {
        question: (action, label)
        for question, (action, label) in others.items()
        if action in (Action.RELABEL, Action.CLEAR) or is_as_shown(question, label)
    }


def _open_flags(dataset: Dataset, post_ids: Collection[int], queue: str) -> dict[int, str]:
    """Each with the label that it suggests, if any."""
    run, flags = runs.scoring_run(dataset), dict[int, str]()
    reviews = queues.reviews(dataset, run) if run else {}
    for review in (reviews[name] for name in (queue, ERRORS) if name in reviews):
        if review.queue.post_score:
            own = review.flags[review.flags.post_id.isin(post_ids) & ~review.flags.settled]
            suggested = own.to_label if "to_label" in own else [""] * len(own)
            flags |= dict(zip(own.post_id, suggested, strict=True))
    return flags
