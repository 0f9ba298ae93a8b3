"""A run's results as reviewers see them, with the decisions made since laid over them."""

from dataclasses import dataclass

import pandas as pd

from relook.core.choices import Action, Queue
from relook.core.errors import RelookError
from relook.core.standing import Standing
from relook.core.store import datasets, decisions, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

EVERYTHING = 2**31 - 1


@dataclass(frozen=True)
class Evidence:
    """What a reviewer needs in order to judge one post. Frames are as `post_table` gives them."""

    post: pd.Series
    votes: pd.DataFrame
    implications: pd.DataFrame
    anchor: pd.Series
    nearest: pd.DataFrame
    labels: list[str]


def current_run(dataset: Dataset) -> Run:
    if run := runs.latest(dataset, *runs.SCORING):
        return run
    raise RelookError(f"{dataset.name!r} has no finished scan yet. Run `relook scan` on it first.")


def post_table(standing: Standing) -> pd.DataFrame:
    return standing.posts.assign(shown_label=standing.shown_labels(), votes=standing.tallies())


def open_flags(dataset: Dataset, queue: Queue, top: int | None, reviewer: str = "") -> pd.DataFrame:
    """The `top` worst items that nobody has settled, or else all the flagged ones.

    What `reviewer` has skipped goes to the back.
    """
    run, log = current_run(dataset), decisions.not_undone(dataset)
    subject = _subject(queue)
    skips = log[(log.action == Action.SKIP) & (log.reviewer == reviewer) & (log.queue == queue)]
    last_rank = flag_counts(run)[queue] if top is None else min(top + len(log), EVERYTHING)
    flags = results.flags(dataset.workspace, run, queue, last_rank)
    flags = flags[~flags[subject].isin(_settled(dataset, log)[subject])]
    skipped_at = flags[subject].map(skips.groupby(subject).id.max()).fillna(0)
    flags = flags.assign(skipped=skipped_at > 0, raised=flag_counts(run)[queue])
    return flags.loc[skipped_at.sort_values(kind="stable").index].iloc[:top]


def queue_table(dataset: Dataset, queue: Queue, top: int | None) -> pd.DataFrame:
    """`open_flags`, with each item's post and implication."""
    flags = open_flags(dataset, queue, top)
    standing = datasets.load(dataset, set(flags.post_id))
    implication = flags.implication_id.map(standing.implications.text).astype("str")
    return flags.join(post_table(standing), on="post_id").assign(implication=implication)


def next_item(dataset: Dataset, queue: Queue, reviewer: str, past_flags: bool) -> pd.Series | None:
    waiting = open_flags(dataset, queue, 1 if past_flags else None, reviewer)
    return waiting.iloc[0] if len(waiting) else None


def flag_counts(run: Run) -> dict[str, int]:
    return (run.metrics or {})["flagged"]


def scored_counts(run: Run) -> dict[str, int]:
    return (run.metrics or {})["scored"]


def is_outdated(dataset: Dataset) -> bool:
    """Whether anything was imported after the current queues were made."""
    last_import, _ = datasets.revision(dataset)
    return last_import != (current_run(dataset).provenance or {})["revision"][0]


def queue_progress(dataset: Dataset) -> dict[Queue, tuple[int, int]]:
    """For each queue, how many of its flags are still open, and how many were raised."""
    raised = flag_counts(current_run(dataset))
    return {queue: (len(open_flags(dataset, queue, None)), raised[queue]) for queue in Queue}


def evidence(dataset: Dataset, post_id: int) -> Evidence:
    found = results.predictions(dataset.workspace, current_run(dataset), [post_id])
    prediction = found.loc[post_id]
    standing = datasets.load(dataset, [post_id, prediction.anchor_id, *prediction.nearest_ids])
    posts, implications = post_table(standing), standing.live_implications
    return Evidence(
        pd.concat([posts.loc[post_id], prediction]).rename(post_id),
        standing.votes[standing.votes.post_id == post_id],
        implications[implications.post_id == post_id],
        posts.loc[prediction.anchor_id],
        posts.loc[prediction.nearest_ids],
        standing.labels,
    )


def _subject(queue: Queue) -> str:
    return "implication_id" if queue == Queue.IMPLICATIONS else "post_id"


def _settled(dataset: Dataset, log: pd.DataFrame) -> dict[str, pd.Index]:
    standing = datasets.load(dataset, set(log.post_id))
    frames = (standing.posts, standing.implications)
    return {frame.index.name: frame.index[frame.status != ""] for frame in frames}
