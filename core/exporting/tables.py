"""The corrected dataset, the relabel queue and the votes, as tables."""

import pandas as pd

from relook.core.choices import Export, QuestionKind
from relook.core.dataset.fields import metadata_table
from relook.core.dataset.questions import Question, options_of
from relook.core.dataset.snapshot import Snapshot
from relook.core.exporting import answers
from relook.core.exporting.formats import JSON
from relook.core.importing.cells import as_list
from relook.core.importing.own_votes import NUMBERS, SCALE
from relook.core.review.current_labels import sent_posts
from relook.core.review.log import log_table
from relook.core.store import datasets
from relook.core.store.datasets import Dataset

type Snapshots = dict[Question, Snapshot]  # as `datasets.load_parts` gives them


def corrected_dataset(snapshots: Snapshots) -> pd.DataFrame:
    """One row a post, with its current label and implications and the user's own columns."""
    snapshot, by_question = next(iter(snapshots.values())), _columns(snapshots)
    posts, implications = snapshot.posts, snapshot.implications
    first, more = next(iter(by_question.values()))
    table, more = _identity(posts).join(first), more.copy()
    majority = more.pop("majority_label")
    if len(implications):
        table["implications"] = _texts_by_post(snapshot.live_implications, posts)
        dropped = implications.status == "dropped"
        edit = ("dropped by " + implications.reviewer).where(
            dropped, "rewritten by " + implications.rewriter
        )
        edits = implications.assign(text=edit)[
            dropped | (implications.text != implications.imported)
        ]
        more["implication_changes"] = _texts_by_post(edits, posts)
        more["original_implications"] = _texts_by_post(
            implications.assign(text=implications.imported), posts
        )
    more["majority_label"] = majority
    for name, own in by_question.items() if len(by_question) > 1 else ():
        if name != "label" or own[0] is not first:
            table = table.join(answers.named_after(name, *own), suffixes=("", "_question"))
    # After the user's own columns, which keep their names and places.
    table = _with_metadata(table, posts.metadata)
    while len(taken := more.columns.intersection(table.columns)):
        more = more.rename(columns={name: f"{name}_in_relook" for name in taken})
    return table.join(more.reset_index(drop=True))


def relabel_queue(snapshots: Snapshots, names_questions: bool) -> pd.DataFrame:
    """The posts that reviewers sent back, with a row for each question that they were sent for.

    A request for an implication is in the first question's row.
    """
    implications = next(iter(snapshots.values())).implications.query("status == 'sent'")
    tables, has_implications = [], len(implications) > 0
    for name, own in _by_question(snapshots).items():
        sent = [one.posts.query("status == 'sent'") for one in own]
        requests = pd.concat([*sent, implications.set_index("post_id")])
        posts = own[0].posts[own[0].posts.index.isin(requests.index)]
        said = requests[["reviewer", "note"]].groupby(level=0)
        said = said.agg(lambda words: "; ".join(dict.fromkeys(filter(None, words))))
        columns: dict[str, object] = {"question": name} if names_questions else {}
        columns |= {
            "current_label": answers.columns(own)[0].label.reindex(posts.index),
            "current_votes": answers.tallies(own).reindex(posts.index),
            "sent_by": said.reviewer,
            "note": said.note,
        }
        if has_implications:
            lists = _texts_by_post(implications, posts)
            columns["implications_to_check"] = pd.Series(lists, posts.index, object)
        tables.append(_identity(own[0].posts).loc[posts.index].assign(**columns))
        implications = implications[:0]
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def all_votes(snapshots: list[Snapshot], names_questions: bool) -> pd.DataFrame:
    """A row for each vote, each implication and each post with neither. It imports as it was.

    There is a snapshot of each whole question.
    """
    snapshot = snapshots[0]
    posts, implications = snapshot.posts, snapshot.live_implications
    # An import takes questions in the order in which it meets them, so the first post has each.
    leading = posts.index[:1] if len(snapshots) > 1 else posts.index[:0]
    # An implication that looks like a list would be read back as several.
    texts = [t if as_list(t) is None else JSON([t]) for t in implications.text]
    rows = pd.concat(
        [
            *(_votes(one, leading) for one in snapshots),
            implications[["post_id", "target"]].assign(
                annotator=implications.author, implication=texts
            ),
        ]
    ).set_index("post_id")
    columns = ["annotator", "label", *(["implication", "target"] if len(implications) else [])]
    columns = ["question"] * names_questions + columns + [SCALE] * (SCALE in rows)
    table = _identity(posts).assign(of_post=posts.metadata).join(rows.astype("str")).fillna("")
    return _with_metadata(table[[*_identity(posts), *columns]], table.of_post, table.metadata)


def exported(dataset: Dataset, what: Export, post_ids: pd.Index | None = None) -> pd.DataFrame:
    """Of all posts, or of those given."""
    if what == Export.DECISIONS:
        return log_table(dataset, post_ids)
    # So that the file finds its question again, and that question's kind, on import.
    has_others = len(datasets.answered(dataset)) > 1
    if what == Export.VOTES:
        wholes = [datasets.load(dataset.about(one), post_ids) for one in dataset.questions]
        return all_votes(wholes, has_others or dataset.question.kind != QuestionKind.CHOICE)
    if what == Export.RELABEL:
        sent = sent_posts(dataset) if post_ids is None else post_ids
        return relabel_queue(datasets.load_parts(dataset, sent), has_others)
    table = corrected_dataset(datasets.load_parts(dataset, post_ids))
    if has_others and len(dataset.questions) == 1 and "question" not in table:
        table["question"] = dataset.question.name
    return table


def _by_question(snapshots: Snapshots) -> dict[str, list[Snapshot]]:
    grouped: dict[str, list[Snapshot]] = {}
    for part, snapshot in snapshots.items():
        grouped.setdefault(part.name, []).append(snapshot)
    return grouped


def _columns(snapshots: Snapshots) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    return {name: answers.columns(own) for name, own in _by_question(snapshots).items()}


def _votes(snapshot: Snapshot, listed: pd.Index) -> pd.DataFrame:
    """The `listed` posts get a row even if they have no vote."""
    votes = snapshot.given_votes[["post_id", "annotator", "label", "metadata"]]
    if snapshot.question.has_several and not snapshot.question.option:
        votes["label"] = votes.label.map({one: JSON(options_of(one)) for one in snapshot.labels})
    empty = pd.DataFrame({"post_id": listed[~listed.isin(votes.post_id)]})
    question, about = snapshot.question, {"question": snapshot.question.name}
    if question.is_ordered:
        about[SCALE] = JSON(question.scale) if question.scale else NUMBERS
    return pd.concat([votes, empty]).assign(**about)


def _identity(posts: pd.DataFrame) -> pd.DataFrame:
    optional = [name for name in ("context", "split") if (posts[name] != "").any()]
    return posts[["key", "text", *optional]].rename(columns={"key": "id"})


def _texts_by_post(implications: pd.DataFrame, posts: pd.DataFrame) -> list[list[str]]:
    texts: dict[int, list[str]] = {post_id: [] for post_id in posts.index.tolist()}
    for post_id, text in zip(
        implications.post_id.tolist(), implications.text.tolist(), strict=True
    ):
        texts[post_id].append(text)
    return list(texts.values())


def _with_metadata(table: pd.DataFrame, *metadata: pd.Series) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    columns: dict[str, pd.Series] = {}
    for name, column in (pair for cells in metadata for pair in metadata_table(cells).items()):
        columns[name] = column.mask(column == "", columns.get(name, ""))
    for name, column in columns.items():
        while name in table:
            name = f"imported_{name}"
        table[name] = column
    return table
