"""Everything that a reviewer needs in order to judge an item."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relook.core.choices import Concern
from relook.core.flags.queue import Queue
from relook.core.review.opinions import Said, what_was_said
from relook.core.review.queues import Review, highlights
from relook.core.signals.signal import About
from relook.core.store import datasets, decisions, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

NEAREST_POSTS = 5
Row = Any  # a row of a frame, as a named tuple


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset  # as seen through the question that the item is about
    labels: list[str]
    run: Run | None
    queue: Queue | None  # the one that the item is from
    item: Row
    concerns: list[Concern]  # those of its queue that are open
    post: Row
    votes: list[Row]
    implication: Row | None  # the one that the item is about
    implications: list[Row]  # the others
    history: list[Row]
    opinions: list[Said]  # on the implication if the item is about one, and else on the label
    twin: Row | None
    has_new_votes: bool  # that the run never met
    # A post that no scan has met has none of these.
    prediction: Row | None
    highlight: Row | None
    anchor: Row | None
    nearest: list[Row]
    topic: int  # or 0


def gather(dataset: Dataset, items: pd.DataFrame, review: Review | None = None) -> list[Evidence]:
    """`items` have a post_id and an implication_id. With `review`, they are some of its own.

    Those whose post has been undone meanwhile are left out.
    """
    workspace, post_ids = dataset.workspace, items.post_id.unique()
    run = review.run if review else runs.scoring_run(dataset)
    predictions: dict[int, Row] = {}
    nearest: dict[int, list[int]] = {}
    if run:
        scored = results.predictions(workspace, run)
        known = post_ids[scored.index.get_indexer(post_ids) >= 0]
        anchors = results.clusters(workspace, run).anchor_id
        predictions = _by_index(scored.loc[known].join(anchors, on="cluster"))
        around = results.nearest(workspace, run).loc[known].iloc[:, :NEAREST_POSTS]
        nearest = dict(zip(around.index, around.to_numpy().tolist(), strict=True))
    if review:
        items = review.with_reasons(items)
    else:
        items = items.assign(twin_id=None, reason="", suggestion="")

    related = {*items.twin_id.dropna(), *(own.anchor_id for own in predictions.values())}
    snapshot = datasets.load(dataset, related.union(post_ids, *nearest.values()))
    posts, written = (
        _by_index(snapshot.readable_posts(quoted=True)),
        _by_index(snapshot.implications),
    )
    votes, implications, history = (
        _by_post(rows[rows.post_id.isin(post_ids)])
        for rows in (
            snapshot.votes,
            snapshot.live_implications,
            decisions.history(dataset, post_ids),
        )
    )
    queue, concerns = (review.queue, review.outcome(items).open) if review else (None, {})
    words = _by_index(highlights(dataset, post_ids, queue.words_about if queue else About.LABEL))

    topics = results.post_topics(workspace, run)
    said = what_was_said(dataset, run, snapshot, post_ids)

    def evidence(item: Row) -> Evidence:
        post_id, implication = item.post_id, written.get(item.implication_id)
        prediction = predictions.get(post_id)
        return Evidence(
            dataset,
            snapshot.labels,
            run,
            queue,
            item,
            [concern for concern, is_open in concerns.items() if is_open[item.Index]],
            posts[post_id],
            votes[post_id],
            implication,
            [one for one in implications[post_id] if not implication or one[0] != implication[0]],
            history[post_id],
            said[post_id, item.implication_id if implication else 0],
            posts.get(item.twin_id),
            bool(run and any(vote.stored_in not in run.batches for vote in votes[post_id])),
            prediction,
            words.get(post_id),
            prediction and posts[prediction.anchor_id],
            [posts[other] for other in nearest.get(post_id, [])],
            topics.get(post_id, 0),
        )

    return [evidence(item) for item in items.itertuples() if item.post_id in posts]


def _by_index(frame: pd.DataFrame) -> dict[int, Row]:
    return {row.Index: row for row in frame.itertuples()}


def _by_post(frame: pd.DataFrame) -> dict[int, list[Row]]:
    rows = defaultdict(list)
    for row in frame.itertuples():
        rows[row.post_id].append(row)
    return rows
