"""Going through the queues, and deciding."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from relook.core.choices import CONTRADICTIONS, Action
from relook.core.dataset.labels import label_key
from relook.core.dataset.questions import NO, YES, answer_of, options_of
from relook.core.errors import RelookError, listed
from relook.core.flags.queue import queue_named
from relook.core.review import all_questions, answers, dealing, forecasts, queues
from relook.core.review.all_questions import Joined
from relook.core.review.current_labels import current_labels
from relook.core.review.evidence import Evidence, Row, gather
from relook.core.review.log import log_table
from relook.core.review.queues import Review
from relook.core.services.users import User, as_is, for_reviewers
from relook.core.store import datasets, decisions, rounds, selections
from relook.core.store.datasets import Dataset

is_outdated = for_reviewers(as_is(queues.is_outdated))
selection = for_reviewers(as_is(selections.read))
all_answers = for_reviewers(as_is(answers.gather))
still_meant = for_reviewers(as_is(answers.still_meant))


@for_reviewers
def reviews(
    user: User, parts: Sequence[Dataset], must_exist: bool = False
) -> dict[str, Review | Joined]:
    """Each queue of these questions, with its progress and its open items.

    There are none before the first scan.
    """
    for part in parts if must_exist else ():
        queues.current_run(part)
    return all_questions.joined(list(parts))


@for_reviewers
def review(user: User, dataset: Dataset, name: str) -> Review:
    title, scored = queue_named(name).title, all_questions.reviews(dataset)
    queues.current_run(dataset)
    if name == CONTRADICTIONS and len(dataset.questions) < 2:
        raise RelookError(
            "Answers can contradict each other only where there are several questions."
        )
    if name not in scored:
        raise RelookError(f"The dataset's last scan is older than “{title}”.", queues.SCAN_AGAIN)
    return scored[name]


@for_reviewers
def queue_table(
    user: User, dataset: Dataset, name: str, top: int | None, *direction: str | None
) -> pd.DataFrame:
    """The flags that are open, or the `top` items. Of several answers, each option's."""
    every = dataset.each_option() if queue_named(name).of_question else [dataset.first]
    own = [review(user, part, name) for part in every]
    tables = [one.table(one.open_items(top is not None, *direction).iloc[:top]) for one in own]
    if every == [dataset] or not queue_named(name).of_question:
        return tables[0]
    items = all_questions.in_turn(tables).iloc[:top].reset_index(drop=True)
    items["option"] = items.pop("review").map(lambda place: every[place].question.option)
    return items.assign(rank=items.index + 1)


@for_reviewers
def evidence(
    user: User, dataset: Dataset, items: pd.DataFrame, review: Review | Joined | None = None
) -> list[Evidence]:
    """Items of no queue may name their question by its place, as `part`."""
    if isinstance(review, Joined):
        groups = [(own, review.reviews[place]) for place, own in items.groupby("review")]
        found = [one for own, its in groups for one in gather(its.current.dataset, own, its)]
    elif "part" in items:
        parts = dataset.each_part()
        found = [one for n, own in items.groupby("part") for one in gather(parts[n], own)]
    else:
        return gather(review.current.dataset if review else dataset, items, review)
    order = items.post_id.tolist()
    return sorted(found, key=lambda one: order.index(one.post.Index))


@for_reviewers
def forecast(user: User, dataset: Dataset, reviews: int = 100) -> forecasts.Forecast:
    """About how many labels are wrong, and how many of them the next `reviews` will find."""
    return forecasts.forecast(review(user, dataset.one_part(), "errors"), reviews)


@for_reviewers
def conflicts(user: User, dataset: Dataset) -> pd.DataFrame:
    """The post_id, part and any implication_id of all that reviewers decided differently."""
    current, *others = map(current_labels, dataset.each_part())
    disputed = (one.posts.index[one.posts.conflict] for one in (current, *others))
    posts = pd.concat(queues.as_items(ids).assign(part=n) for n, ids in enumerate(disputed))
    implications = current.implications[current.implications.conflict].post_id
    implications = implications.rename_axis("implication_id").reset_index()
    return pd.concat(
        [posts.drop_duplicates("post_id"), implications.assign(part=0)], ignore_index=True
    )


@for_reviewers
def ties(user: User, dataset: Dataset) -> pd.DataFrame:
    """The post_id and part of each post that a round has left tied, until it has a decision."""
    answered, found = rounds.posts_answered(dataset), []
    for place, part in enumerate(dataset.each_part()):
        posts = current_labels(part).posts
        own = posts[posts.index.isin(answered)] if len(answered) else posts[:0]
        found.append(queues.as_items(own.index[own.tied & (own.status == "")]).assign(part=place))
    return pd.concat(found, ignore_index=True).drop_duplicates("post_id")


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
def decide_options(
    user: User,
    dataset: Dataset,
    post_ids: Collection[int],
    action: str,
    options: Sequence[str] | None,
    **details: Any,
) -> None:
    """On every option of a question with several answers. To relabel, name those that apply."""
    every = {label_key(one.question.option): one for one in dataset.each_option()}
    if options is None and action == Action.RELABEL:
        raise RelookError("Give the options that apply as the label: an empty list for none.")
    wanted = options_of(answer_of(options or ()))
    if unknown := [option for option in wanted if label_key(option) not in every]:
        known = listed(one.question.option for one in every.values())
        raise RelookError(f"{listed(unknown)} is no option here. There is {known}.")
    labels = dict.fromkeys(every, "" if options is None else NO)
    labels |= dict.fromkeys(map(label_key, wanted), YES)
    (key, first), *others = every.items()
    also = {
        one.question: (action, labels[key])
        for key, one in others
        if action not in decisions.CONCERNS
    }
    decide(user, first, post_ids, action, label=labels[key], also=also, **details)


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
