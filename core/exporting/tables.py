"""The corrected dataset, the relabel queue and the votes, as tables."""

import pandas as pd

from relook.core.choices import Export
from relook.core.dataset.fields import metadata_table
from relook.core.dataset.snapshot import Snapshot
from relook.core.exporting.formats import JSON
from relook.core.importing.cells import as_list
from relook.core.review.current_labels import current_labels
from relook.core.review.log import log_table
from relook.core.store import datasets
from relook.core.store.datasets import Dataset


def corrected_dataset(snapshot: Snapshot) -> pd.DataFrame:
    """One row a post, with its current label and implications and the user's own columns."""
    posts, implications = snapshot.posts, snapshot.implications
    table = _identity(posts).assign(
        label=posts.label,
        original_label=posts.imported,
        tied=posts.tied.astype(int),
        status=posts.status,
        reviewer=posts.reviewer,
        note=posts.note,
    )
    counts = snapshot.counts
    table = table.join(counts.add_prefix("votes_"))
    last_round = snapshot.votes.groupby("post_id")["round"].max().reindex(posts.index, fill_value=0)
    source = ("reviewer " + posts.decider).where(posts.decided, "round " + last_round.astype("str"))
    more = counts.div(counts.sum(axis=1), axis=0).add_prefix("share_")
    more = more.assign(
        first_label=posts.imported,
        changed_by=source.where(posts.label != posts.imported, ""),
    )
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
    more["majority_label"] = posts.majority
    # After the user's own columns, which keep their names and places.
    table = _with_metadata(table, posts.metadata)
    more = more.rename(columns=lambda name: f"{name}_in_relook" if name in table else name)
    return table.join(more.reset_index(drop=True))


def relabel_queue(snapshot: Snapshot) -> pd.DataFrame:
    """The posts that reviewers sent back, for their label or for an implication."""
    implications = snapshot.implications[snapshot.implications.status == "sent"]
    requests = pd.concat(
        [snapshot.posts[snapshot.posts.status == "sent"], implications.set_index("post_id")]
    )
    posts = snapshot.posts[snapshot.posts.index.isin(requests.index)]

    def joined(column: str) -> pd.Series:
        by_post = requests[column].groupby(level=0)
        return by_post.agg(lambda words: "; ".join(dict.fromkeys(filter(None, words))))

    table = _identity(posts).assign(
        current_label=posts.label,
        current_votes=snapshot.tallies().reindex(posts.index),
        sent_by=joined("reviewer"),
        note=joined("note"),
    )
    if len(implications):
        table["implications_to_check"] = _texts_by_post(implications, posts)
    return table.reset_index(drop=True)


def all_votes(snapshot: Snapshot) -> pd.DataFrame:
    """A row for each vote, each implication and each post with neither. It imports as it was."""
    posts, implications = snapshot.posts, snapshot.live_implications
    # An implication that looks like a list would be read back as several.
    texts = [t if as_list(t) is None else JSON([t]) for t in implications.text]
    rows = pd.concat(
        [
            snapshot.votes[["post_id", "annotator", "label", "metadata"]],
            implications[["post_id", "target"]].assign(
                annotator=implications.author, implication=texts
            ),
        ]
    ).set_index("post_id")
    columns = ["annotator", "label", *(["implication", "target"] if len(implications) else [])]
    table = _identity(posts).assign(of_post=posts.metadata).join(rows.astype("str")).fillna("")
    return _with_metadata(table[[*_identity(posts), *columns]], table.of_post, table.metadata)


def exported(dataset: Dataset, what: Export, post_ids: pd.Index | None = None) -> pd.DataFrame:
    """Of all posts, or of those given."""
    if what == Export.DECISIONS:
        return log_table(dataset, post_ids)
    if what == Export.RELABEL:
        return relabel_queue(
            datasets.load(dataset, current_labels(dataset).sent if post_ids is None else post_ids)
        )
    table = corrected_dataset if what == Export.DATASET else all_votes
    return table(datasets.load(dataset, post_ids))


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
