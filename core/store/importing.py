"""Adding a corpus to a dataset, in one transaction. Stored rows are never overwritten."""

import time
import uuid
from dataclasses import asdict

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.corpus import Corpus, Existing, found_in
from relook.core.dataset.snapshot import VOTER
from relook.core.errors import RelookError, counted
from relook.core.importing.report import Report
from relook.core.store import datasets, sources
from relook.core.store import tables as t
from relook.core.store.frames import fetch, insert
from relook.core.store.workspace import Workspace


def add_corpus(
    workspace: Workspace,
    name: str,
    corpus: Corpus,
    before: Existing,
    report: Report,
    files: list[sources.Fingerprint],
) -> None:
    """Create the dataset or merge into it, and note in the report what was new."""
    digest, fresh = corpus.digest(), corpus.posts[~found_in(corpus.posts.key, before.texts.index)]
    twins = int(found_in(fresh.text, before.texts).sum())
    with workspace.writing() as connection:
        dataset_id = _find_or_create(connection, name)
        # Without this, an older file imported again would take back its annotators' later votes.
        seen = (t.imports.c.dataset_id == dataset_id) & (t.imports.c.digest == digest)
        if import_id := connection.scalar(sa.select(t.imports.c.id).where(seen)):
            return sources.record(connection, import_id, files)

        # Other writers are waiting, so a small import reads only the posts that it names.
        named = None
        if 4 * len(corpus.posts) < len(before.texts):
            named = datasets.ids_by_key(connection, dataset_id, corpus.posts.key.tolist()).values()
        last_id = connection.scalar(sa.select(sa.func.max(t.posts.c.id))) or 0

        def stored(table: sa.Table) -> pd.DataFrame:
            query = datasets.posts_rows(table, dataset_id, named)
            return fetch(connection, query).sort_values("id")

        old_posts = stored(t.posts)
        posts = _new_posts(corpus.posts, old_posts)
        if known := len(corpus.posts) - len(posts):
            report.remarks.append(
                f"The dataset already had {counted(known, 'post')} of these, whose context, split "
                "and other columns stay as they were."
            )
        if twins:
            report.remarks.append(
                f"The dataset has the text of {counted(twins, 'new post')} under another id."
            )
        report.new_posts = insert(connection, t.posts, posts.assign(dataset_id=dataset_id))
        # Ids rise in the order of insertion.
        new_ids = connection.scalars(sa.select(t.posts.c.id).where(t.posts.c.id > last_id))
        post_ids = pd.Series(
            [*old_posts.id, *sorted(new_ids)], pd.concat([old_posts.key, posts.key])
        )

        def on_posts(rows: pd.DataFrame) -> pd.DataFrame:
            return rows.drop(columns="key").assign(post_id=post_ids.reindex(rows.key).to_numpy())

        earlier = stored(t.votes)
        votes = _new_votes(on_posts(corpus.votes), earlier)
        if changed := len(votes) - len(_without(votes, earlier, VOTER)):
            report.remarks.append(
                f"An annotator's earlier vote is replaced on {counted(changed, 'post')}."
            )
        report.new_votes = insert(connection, t.votes, votes)
        implications = _without(
            on_posts(corpus.implications), stored(t.implications), ["post_id", "text"]
        )
        report.new_implications = insert(connection, t.implications, implications)

        labels = sorted({*datasets.labels(connection, dataset_id), *votes.label.unique()})
        connection.execute(
            t.datasets.update().where(t.datasets.c.id == dataset_id), {"labels": labels}
        )
        told = asdict(report) | {"sources": files}
        entry = {"digest": digest, "report": told, "created_at": time.time()}
        connection.execute(t.imports.insert().values(dataset_id=dataset_id), entry)


def existing(workspace: Workspace, name: str) -> Existing:
    with workspace.reading() as connection:
        found = connection.execute(sa.select(t.datasets).filter_by(name=name)).first()
        if not found:
            return Existing()
        posts = datasets.posts_rows(t.posts, found.id).with_only_columns(
            t.posts.c.key, t.posts.c.text
        )
        voters = datasets.posts_rows(t.votes, found.id).with_only_columns(t.votes.c.annotator)
        texts = fetch(connection, posts).set_index("key").text
        return Existing(texts, found.labels, connection.scalars(voters.distinct()).all())


def _find_or_create(connection: sa.Connection, name: str) -> int:
    if found := connection.scalar(sa.select(t.datasets.c.id).filter_by(name=name)):
        return found
    row = {"name": datasets.checked_name(name), "labels": [], "token": uuid.uuid4().hex}
    created = t.datasets.insert().values(row)
    return connection.execute(created.returning(t.datasets.c.id)).scalar_one()


def _new_posts(posts: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    both = posts.merge(stored, on="key", suffixes=("", "_stored"))
    if (both.text != both.text_stored).any():
        raise RelookError("Another import changed the dataset meanwhile. Import this one again.")
    return _without(posts, stored, ["key"])


def _new_votes(votes: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """The votes that are new or changed, each with its seat."""
    stored = stored.drop_duplicates(VOTER, keep="last")
    unnamed = votes.annotator == ""
    seats = stored[stored.annotator == ""]
    taken = seats.post_id.value_counts().reindex(votes.post_id, fill_value=0).to_numpy()
    # A lone label that returns is the same voter again, like a named annotator.
    crowd = unnamed & ((unnamed.groupby(votes.post_id).transform("sum") > 1) | (taken > 1))
    singles = _without(votes[~crowd].assign(seat=0), stored, [*VOTER, "label"])

    # Other unnamed votes cannot be told apart, so only those beyond the stored tally are new.
    def numbered(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(nth=rows.groupby(["post_id", "label"]).cumcount())

    extra = numbered(votes.assign(seat=taken)[crowd])
    extra = _without(extra, numbered(seats), ["post_id", "label", "nth"]).drop(columns="nth")
    return pd.concat([singles, extra.assign(seat=extra.seat + extra.groupby("post_id").cumcount())])


def _without(rows: pd.DataFrame, stored: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    if stored.empty:
        return rows
    return rows[~pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(stored[key]))]
