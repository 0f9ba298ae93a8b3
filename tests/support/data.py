"""Reading and filling a workspace."""

import os
import sqlite3
import uuid
from contextlib import closing, contextmanager

import numpy as np
import pandas as pd
import psycopg
import pytest
import sqlalchemy as sa

import relook
from relook.core.store import datasets, results, runs
from relook.core.store.workspace import open_workspace

BUILT = {}


@contextmanager
def postgresql_database():
    if not (server := os.environ.get("RELOOK_TEST_POSTGRESQL")):
        pytest.skip("without PostgreSQL")
    name = f"relook_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def built_once(workspace, build):
    """Fill an empty SQLite workspace with a copy of what `build` stored the first time.

    `build` must do the same for every test, and keep nothing outside the database.
    """
    if workspace.is_shared or datasets.all_datasets(workspace):
        build()
        return
    with closing(sqlite3.connect(workspace.database_file)) as database:
        if copy := BUILT.get(build.__code__):
            copy.backup(database)
        else:
            build()
            database.backup(copy := sqlite3.connect(":memory:"))
            BUILT[build.__code__] = copy


def stored(name="d"):
    return datasets.load(datasets.find(open_workspace(), name))


def ballots(name="d"):
    """Every vote as (text, annotator, label), sorted."""
    snapshot = stored(name)
    votes = snapshot.votes.join(snapshot.posts.text, on="post_id")
    return sorted(zip(votes.text, votes.annotator, votes.label, strict=True))


def shown(name):
    """All that readers get of a scanned dataset."""
    tables = relook.scores(name), relook.clusters(name), relook.queue(name, "errors", top=1000)
    return [table.to_csv() for table in (*tables, relook.history(name), relook.export(name))]


def publish_map(name, x=None, y=None):
    """A map with the posts at these places, or in rows of 20. UMAP's differs from CPU to CPU."""
    dataset, post_ids = datasets.find(open_workspace(), name), stored(name).posts.index
    if x is None:
        y, x = np.divmod(np.arange(len(post_ids)), 20)
    spots = pd.DataFrame({"post_id": post_ids, "x": x, "y": y}).astype({"x": float, "y": float})
    run_id = runs.create_job(dataset.workspace, dataset.id, [(runs.Kind.MAP, {})])
    results.publish(dataset.workspace, run_id, {}, coordinates=spots)


def first_posts(sample, count):
    return sample[sample.id.isin(sample.id.unique()[:count])]
