"""A run's results as reviewers see them, with the decisions made since laid over them."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from relook.core.choices import Action, Queue
from relook.core.errors import RelookError
from relook.core.flags.signal import GRADIENTS, About
from relook.core.standing import Standing
from relook.core.store import datasets, decisions, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

EVERYTHING = 2**31 - 1
NEAREST_POSTS = 5
SPARE = 2  # a decision can settle its post and a duplicate


@dataclass(frozen=True)
class Evidence:
    """What a reviewer needs in order to judge one post. Frames are as `post_table` gives them."""

    post: pd.Series
    votes: pd.DataFrame
    implications: pd.DataFrame
    anchor: pd.Series
    nearest: pd.DataFrame
    twin: pd.Series | None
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
    last_flag = (run.metrics or {})["last_flag"][queue]
    last_rank = last_flag if top is None else min(top + SPARE * len(log), EVERYTHING)
    flags = results.flags(dataset.workspace, run, queue, last_rank)
    flags = flags.assign(place=flags.flagged.cumsum())[flags.flagged | (top is not None)]
    flags = flags[~_settled(dataset, queue, flags, log)]
    skipped_at = flags[subject].map(skips.groupby(subject).id.max()).fillna(0)
    flags = flags.assign(skipped=skipped_at > 0, raised=flag_counts(run)[queue])
    return flags.loc[skipped_at.sort_values(kind="stable").index].iloc[:top]


def queue_table(dataset: Dataset, queue: Queue, top: int | None) -> pd.DataFrame:
    """`open_flags`, with each item's post, implication, duplicate and telling words."""
    flags = open_flags(dataset, queue, top)
    standing = datasets.load(dataset, {*flags.post_id, *flags.twin_id.dropna()})
    implication = flags.implication_id.map(standing.implications.text).astype("str")
    table = flags.join(post_table(standing), on="post_id")
    spans = highlights(dataset, queue, set(flags.post_id)).spans.to_dict()
    words = [
        " ".join({text[start:end]: 0 for start, end, pull in spans.get(post_id, ()) if pull > 0})
        for post_id, text in zip(table.post_id, table.text, strict=True)
    ]
    twins = flags.twin_id.map(standing.posts.key).astype("str")
    return table.assign(implication=implication, duplicate_id=twins, words=words)


def highlights(dataset: Dataset, queue: Queue, post_ids: Collection[int]) -> pd.DataFrame:
    """label, source and spans, by post_id. A trained model's outlast a rescan."""
    run = current_run(dataset)
    sources = [run, *runs.finished(dataset, runs.Kind.TRAIN)[-1:]]
    found = results.highlights(dataset.workspace, sources, post_ids)
    found = found[found.spans.map(len) > 0]
    on_splits = found.about == About.DISAGREEMENT
    order = {"trained": found.source == GRADIENTS, "on_splits": on_splits}
    found = found.assign(**order)[~on_splits | (queue == Queue.DISAGREEMENT)]
    found = found.sort_values(["on_splits", "trained"], kind="stable")
    return found.drop_duplicates("post_id", keep="last").set_index("post_id")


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


def evidence(dataset: Dataset, post_id: int, twin_id: int | None = None) -> Evidence:
    found = results.predictions(dataset.workspace, current_run(dataset), [post_id])
    prediction = found.loc[post_id]
    nearest = prediction.nearest_ids[:NEAREST_POSTS]
    standing = datasets.load(dataset, [post_id, prediction.anchor_id, twin_id or post_id, *nearest])
    posts, implications = post_table(standing), standing.live_implications
    return Evidence(
        pd.concat([posts.loc[post_id], prediction]).rename(post_id),
        standing.votes[standing.votes.post_id == post_id],
        implications[implications.post_id == post_id],
        posts.loc[prediction.anchor_id],
        posts.loc[nearest],
        posts.loc[twin_id] if twin_id else None,
        standing.labels,
    )


def decided_posts(dataset: Dataset) -> pd.Index:
    """Those whose label a reviewer has kept or changed."""
    posts = datasets.load(dataset, set(decisions.not_undone(dataset).post_id)).posts
    return posts.index[posts.decided]


def _subject(queue: Queue) -> str:
    return "implication_id" if queue == Queue.IMPLICATIONS else "post_id"


def _settled(dataset: Dataset, queue: Queue, flags: pd.DataFrame, log: pd.DataFrame) -> pd.Series:
    twinned = flags[flags.twin_id.isin(log.post_id)]
    standing = datasets.load(dataset, {*log.post_id, *twinned.post_id})
    subjects = standing.implications if queue == Queue.IMPLICATIONS else standing.posts
    settled = flags[_subject(queue)].isin(subjects.index[subjects.status != ""])
    # A clash ends when a reviewer gives the duplicate this post's label. A leak does not.
    own, twins = (
        standing.posts.loc[twinned[end]].set_axis(twinned.index) for end in ("post_id", "twin_id")
    )
    leaks = (
        (queue == Queue.DUPLICATES) & own.split.isin(["dev", "test"]) & (own.split != twins.split)
    )
    agreed = twins.decided & (own.label == twins.label) & ~leaks
    return settled | agreed.reindex(flags.index, fill_value=False)
