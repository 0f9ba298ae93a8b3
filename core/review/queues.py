"""A run's queues, with the decisions made since laid over them."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from relook.core.choices import Queue
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.directions import Errors
from relook.core.signals.signal import GRADIENTS, About
from relook.core.store import datasets, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


@dataclass(frozen=True)
class Progress:
    raised: int
    settled: int
    confirmed: int  # settled by anything but keeping what was there

    @property
    def waiting(self) -> int:
        return self.raised - self.settled


def current_run(dataset: Dataset) -> Run:
    if run := runs.latest(dataset, *runs.SCORING):
        return run
    raise RelookError(f"{dataset.name!r} has no finished scan yet. Run `relook scan` on it first.")


def open_items(dataset: Dataset, run: Run, queue: Queue, past_flags: bool = False) -> pd.DataFrame:
    """What nobody has settled, by rank: the flags, or else everything that was scored."""
    if queue == Queue.ERRORS:
        return errors(dataset, run).open_items(past_flags)
    items = results.queue(dataset.workspace, run, queue)
    items = items.assign(place=items.flagged.cumsum()) if past_flags else _flags(items)
    settled, _ = _outcomes(current_labels(dataset), queue, items)
    return items[~settled]


def errors(dataset: Dataset, run: Run) -> Errors:
    current, items = current_labels(dataset), results.queue(dataset.workspace, run, Queue.ERRORS)
    if "checked" not in items:  # a scan by 0.1.0 stored no directions
        unknown = pd.Categorical([None]).repeat(len(items))
        checked = not (run.metrics or {})["calibration"][Queue.ERRORS]["lacking"]
        items = items.assign(from_label=unknown, to_label=unknown, checked=checked)
    chosen = current.posts.shown_label[current.posts.decided].astype("str")
    decided = items[items.post_id.isin(chosen.index)]
    # Against the label that was scored, since later votes may have changed the majority too.
    changed = decided.from_label.astype("str") != chosen.loc[decided.post_id].to_numpy()
    settled, _ = _outcomes(current, Queue.ERRORS, items)
    return Errors.of(
        items.assign(place=items.flagged.cumsum(), settled=settled, verdict=changed.astype(float))
    )


def progress(dataset: Dataset, run: Run, queue: Queue) -> Progress:
    flags = _flags(results.queue(dataset.workspace, run, queue))
    settled, confirmed = _outcomes(current_labels(dataset), queue, flags)
    return Progress(len(flags), int(settled.sum()), int(confirmed.sum()))


def conflicts(dataset: Dataset) -> pd.DataFrame:
    """The post_id, and the implication_id if any, of all that reviewers decided differently."""
    current = current_labels(dataset)
    posts = as_items(current.posts.index[current.posts.conflict])
    implications = current.implications[current.implications.conflict].post_id
    implications = implications.rename_axis("implication_id").reset_index()
    return pd.concat([posts, implications], ignore_index=True)


def undecided(dataset: Dataset, post_ids: pd.Index) -> pd.DataFrame:
    posts = current_labels(dataset).posts
    return as_items(post_ids[~post_ids.isin(posts.index[posts.status != ""])])


def as_items(post_ids: Collection[int]) -> pd.DataFrame:
    items = pd.DataFrame({"post_id": post_ids}, dtype="int64")
    return items.assign(implication_id=pd.Series(dtype="Int64"))


def queue_table(dataset: Dataset, run: Run, queue: Queue, items: pd.DataFrame) -> pd.DataFrame:
    """Some of a queue's items, each with its post, reason, duplicate and words."""
    items = items.join(results.reasons(dataset.workspace, run, queue, items.index))
    snapshot = datasets.load(dataset, {*items.post_id, *items.twin_id.dropna()})
    implication = items.implication_id.map(snapshot.implications.text).astype("str")
    table = items.join(snapshot.readable_posts(), on="post_id")
    spans = highlights(dataset, queue, set(items.post_id)).spans.to_dict()
    words = [
        " ".join({text[start:end]: 0 for start, end, pull in spans.get(post_id, ()) if pull > 0})
        for post_id, text in zip(table.post_id, table.text, strict=True)
    ]
    twins = items.twin_id.map(snapshot.posts.key).astype("str")
    return table.assign(implication=implication, duplicate_id=twins, words=words).reset_index()


def highlights(dataset: Dataset, queue: str, post_ids: Collection[int]) -> pd.DataFrame:
    """label, source and spans, by post_id. A trained model's outlast a rescan."""
    sources = runs.finished(dataset, *runs.SCORING)
    sources = sources[-1:] + [run for run in sources if run.kind == runs.Kind.TRAIN][-1:]
    found = results.highlights(dataset.workspace, sources, post_ids)
    found = found[found.spans.map(len) > 0]
    on_splits = found.about == About.DISAGREEMENT
    order = {"trained": found.source == GRADIENTS, "on_splits": on_splits}
    found = found.assign(**order)[~on_splits | (queue == Queue.DISAGREEMENT)]
    found = found.sort_values(["on_splits", "trained"], kind="stable")
    return found.drop_duplicates("post_id", keep="last").set_index("post_id")


def scored_counts(run: Run) -> dict[str, int]:
    return (run.metrics or {})["scored"]


def is_outdated(dataset: Dataset) -> bool:
    """Whether anything was imported after the current queues were made."""
    return datasets.revision(dataset).batches != current_run(dataset).batches


def _flags(items: pd.DataFrame) -> pd.DataFrame:
    flags = items[items.flagged]
    return flags.assign(place=range(1, len(flags) + 1))


def _outcomes(
    current: CurrentLabels, queue: Queue, items: pd.DataFrame
) -> tuple[pd.Series, pd.Series]:
    """Which items are settled, and which of those are confirmed."""
    if queue == Queue.IMPLICATIONS:
        status, subjects = current.implications.status, items.implication_id
        return subjects.isin(status.index), subjects.isin(status.index[status != "kept"])
    posts = current.posts[current.posts.status != ""]
    acted_on = (posts.status != "kept") | (posts.shown_label != posts.majority)
    # A clash ends when a reviewer gives the duplicate this post's label. A leak does not.
    pairs = items[items.twin_id.notna()].loc[
        lambda own: own.twin_id.isin(posts.index[posts.decided])
    ]
    own, twins = (
        current.posts.iloc[current.rows(pairs[end])].set_axis(pairs.index)
        for end in ("post_id", "twin_id")
    )
    leaks = (
        (queue == Queue.DUPLICATES) & own.split.isin(["dev", "test"]) & (own.split != twins.split)
    )
    agreed = items.index.isin(pairs.index[(own.shown_label == twins.shown_label) & ~leaks])
    settled = items.post_id.isin(posts.index) | agreed
    return settled, items.post_id.isin(posts.index[acted_on]) | agreed
