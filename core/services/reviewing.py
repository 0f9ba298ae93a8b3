"""Going through the queues, and deciding."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from relook.core.errors import RelookError
from relook.core.flags.queue import queue_named
from relook.core.review import dealing, forecasts, queues
from relook.core.review.current_labels import current_labels
from relook.core.review.evidence import Row, gather
from relook.core.review.log import log_table
from relook.core.review.queues import Review
from relook.core.services.users import User, as_is, for_reviewers
from relook.core.store import datasets, decisions, runs, selections
from relook.core.store.datasets import Dataset

is_outdated = for_reviewers(as_is(queues.is_outdated))
selection = for_reviewers(as_is(selections.read))
evidence = for_reviewers(as_is(gather))


@for_reviewers
def reviews(user: User, dataset: Dataset, must_exist: bool = False) -> dict[str, Review]:
    """Each queue with its progress and its open items. There are none before the first scan."""
    run = queues.current_run(dataset) if must_exist else runs.scoring_run(dataset)
    return queues.reviews(dataset, run) if run else {}


@for_reviewers
def review(user: User, dataset: Dataset, name: str) -> Review:
    title, scored = queue_named(name).title, reviews(user, dataset, must_exist=True)
    if name not in scored:
        raise RelookError(f"The dataset's last scan is older than “{title}”.", queues.SCAN_AGAIN)
    return scored[name]


@for_reviewers
def forecast(user: User, dataset: Dataset, reviews: int = 100) -> forecasts.Forecast:
    """About how many labels are wrong, and how many of them the next `reviews` will find."""
    return forecasts.forecast(review(user, dataset, "errors"), reviews)


@for_reviewers
def conflicts(user: User, dataset: Dataset) -> pd.DataFrame:
    """The post_id, and the implication_id if any, of all that reviewers decided differently."""
    current = current_labels(dataset)
    posts = queues.as_items(current.posts.index[current.posts.conflict])
    implications = current.implications[current.implications.conflict].post_id
    implications = implications.rename_axis("implication_id").reset_index()
    return pd.concat([posts, implications], ignore_index=True)


@for_reviewers
def select(user: User, dataset: Dataset, post_ids: Collection[int]) -> str:
    """Keep these posts, in this order, for `selection` to give back. Returns their token."""
    return selections.save(dataset, user.name, post_ids)


@for_reviewers
def implications(user: User, dataset: Dataset, post_id: int) -> pd.DataFrame:
    """The post's, with those that were dropped."""
    return datasets.load(dataset, [post_id]).implications


@for_reviewers
def undecided(user: User, dataset: Dataset, post_ids: pd.Index) -> pd.DataFrame:
    posts = current_labels(dataset).posts
    return queues.as_items(post_ids[post_ids.isin(posts.index[posts.status == ""])])


@for_reviewers
def implication_worded(user: User, dataset: Dataset, post_ids: list[int], text: str) -> int:
    if len(post_ids) != 1:
        raise RelookError("A decision on an implication is about one post.")
    return decisions.implication_worded(dataset, post_ids[0], text)


@for_reviewers
def datasets_by_token(user: User) -> dict[str, Dataset]:
    """A decision that waits in a browser knows its dataset by the token, which outlasts a name."""
    return {dataset.token: dataset for dataset in datasets.all_datasets(user.workspace)}


@for_reviewers
def deal(
    user: User, dataset: Dataset, queue: str, items: pd.DataFrame, showing: int | None
) -> pd.DataFrame:
    return dealing.deal(dataset, user.name, queue, items, showing)


@for_reviewers
def decide(
    user: User,
    dataset: Dataset,
    post_ids: Collection[int],
    action: str,
    overrule: bool = False,
    **details: Any,
) -> None:
    """On one post or many. `details` are the keywords of `decisions.record`."""
    if overrule:
        details["seen"] = datasets.revision(dataset).decision
    decisions.record(dataset, post_ids, action, user.name, **details)


@for_reviewers
def last_decision(user: User, dataset: Dataset, post_id: int | None = None) -> Row | None:
    return decisions.latest(dataset, user.name, post_id)


@for_reviewers
def undo(user: User, dataset: Dataset, token: str = "", post_id: int | None = None) -> bool:
    return decisions.undo(dataset, user.name, token, post_id)


@for_reviewers
def history(user: User, dataset: Dataset, id: str | None = None) -> pd.DataFrame:
    """The decisions on one post or on all, oldest first, with those undone or in conflict."""
    return log_table(dataset, None if id is None else datasets.post_ids(dataset, [str(id)]))
