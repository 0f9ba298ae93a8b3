"""The schema. Text columns hold an empty string, not NULL, where there is no value."""

import json
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

schema = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Json(TypeDecorator):
    """As text, since PostgreSQL's own type refuses NaN."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: Any, dialect: object) -> str:
        return json.dumps(value)

    def process_result_value(self, value: str | None, dialect: object) -> Any:
        return value and json.loads(value)


def _id() -> Column:
    return Column("id", Integer, primary_key=True)


def _texts(*names: str) -> list[Column]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


def _numbers(*names: str) -> list[Column]:
    """Also for the ids in large tables that go with their post, where checks would slow imports."""
    return [Column(name, Integer, nullable=False, server_default="0") for name in names]


def _owner(name: str, table: str, *, key: bool = False, index: bool = False) -> Column:
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, owner, nullable=False, primary_key=key, index=index)


def _frames(name: str, owner: Column) -> Table:
    """Data frames as Parquet in parts, which load far quicker than a row for each post."""
    return Table(
        name,
        schema,
        owner,
        Column("name", Text, primary_key=True),
        Column("part", Integer, primary_key=True),
        Column("parts", Integer, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )


# One row. Its token names the folder that holds this database's files.
workspace = Table("workspace", schema, Column("token", Text, primary_key=True))

# Times are seconds since 1970, UTC. AUTOINCREMENT keeps a deleted row's id from being reused
# while a queue, a page or a decision still refers to it.
datasets = Table(
    "datasets",
    schema,
    _id(),
    Column("name", Text, nullable=False, unique=True),
    # Unlike the id, it differs between workspaces that a browser has met at one address.
    *_texts("token"),
    *_texts("guideline"),
    sqlite_autoincrement=True,
)

# So that a link follows a rename.
former_names = Table(
    "former_names",
    schema,
    Column("name", Text, primary_key=True),
    _owner("dataset_id", "datasets"),
)

# An import, or an upload of a round's answers. Undoing one sets its mark, and removes no row.
batches = Table(
    "batches",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    *_texts("kind", "digest", "author"),
    *_numbers("round"),  # the number of the round that it answers; 0 for an import
    *(Column(name, Json, nullable=False) for name in ("reading", "report", "sources")),
    # The batches that were undone when it came. Its rows' `repeats` hold while these are the same.
    Column("came_without", Json, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("created_at", Float, nullable=False),
    sqlite_autoincrement=True,
)

# It counts while a batch that answers it does. A scale's labels are each on a line.
questions = Table(
    "questions",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    *_texts("name", "kind", "scale"),
)

# The rows of a batch that is a second opinion, as Parquet. They are always read whole.
opinions = Table(
    "opinions",
    schema,
    _owner("batch_id", "batches", key=True),
    Column("content", LargeBinary, nullable=False),
)

# What a language model answered, by a hash of the model, the prompt and the text.
judgements = Table(
    "judgements",
    schema,
    _owner("dataset_id", "datasets", key=True),
    Column("key", Text, primary_key=True, index=True),
    Column("answer", Json, nullable=False),
)

# The labels that each batch uses. Of several answers, each option is one.
options = Table(
    "options",
    schema,
    _owner("question_id", "questions", key=True),
    _owner("batch_id", "batches", key=True),
    Column("name", Text, primary_key=True),
)

# What some of a dataset's batches hold, in the shapes that browsing needs. It can be made again.
dataset_frames = _frames("dataset_frames", _owner("dataset_id", "datasets", key=True))

# A key is unique only among the posts that are not undone.
posts = Table(
    "posts",
    schema,
    _id(),
    _owner("dataset_id", "datasets"),
    *_texts("key", "text", "context", "split", "metadata"),
    *_numbers("batch_id"),
    Index(None, "dataset_id", "key"),
    Index(None, "batch_id"),
    sqlite_autoincrement=True,
)

# A row for each post that an import names, other than those that it creates.
fields = Table(
    "fields",
    schema,
    _owner("post_id", "posts", key=True),
    Column("batch_id", Integer, primary_key=True, index=True),
    *_texts("context", "split", "metadata"),
    *_numbers("repeats"),
    # If so, the post stays when the batch that created it is undone.
    Column("has_text", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

votes = Table(
    "votes",
    schema,
    _id(),
    _owner("post_id", "posts", index=True),
    *_texts("annotator", "label", "metadata"),
    *_numbers("round", "batch_id", "question_id", "repeats"),
    # 1 if it joins the post's earlier unnamed votes. Any other vote replaces its voter's.
    *_numbers("adds"),
    sqlite_autoincrement=True,
)

implications = Table(
    "implications",
    schema,
    _id(),
    _owner("post_id", "posts", index=True),
    *_texts("text", "target", "author"),
    *_numbers("batch_id", "repeats"),
    sqlite_autoincrement=True,
)

decisions = Table(
    "decisions",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    _owner("post_id", "posts", index=True),
    Column("implication_id", ForeignKey("implications.id", ondelete="CASCADE"), index=True),
    *_texts("concern", "action", "label", "text", "note", "reviewer", "queue"),
    *_texts("wording"),  # of the implication, as the reviewer saw it
    # Shared by the entries of one bulk decision. A browser that sends it twice decides once.
    Column("token", Text, nullable=False, index=True),
    Column("undoes", Integer, index=True),
    # The latest entry on the post that the reviewer was shown, and so overrules.
    Column("seen", Integer, nullable=False),
    *_numbers("question_id"),
    *_texts("option"),  # of a question with several answers; the label is then yes or no
    *_numbers("batch_id"),  # of the answers that brought it; 0 for a reviewer's own
    *_numbers("last_batch_id"),  # batches with a higher id came after it
    Column("created_at", Float, nullable=False),
)

rounds = Table(
    "rounds",
    schema,
    _id(),
    _owner("dataset_id", "datasets"),
    Column("number", Integer, nullable=False),
    *_numbers("question_id"),  # that it was planned for, though it asks them all
    Column("settings", Json, nullable=False),
    # Its posts' votes with a higher id came after the round was planned.
    Column("last_vote_id", Integer, nullable=False),
    Column("closed", Boolean, nullable=False),
    *_texts("token"),  # in the annotators' link, if it is answered in the dashboard
    Column("created_at", Float, nullable=False),
    UniqueConstraint("dataset_id", "number"),
)

round_items = Table(
    "round_items",
    schema,
    _owner("round_id", "rounds", key=True),
    Column("place", Integer, primary_key=True),
    _owner("post_id", "posts", index=True),
    *_texts("role", "label"),
    Column("wanted", Integer, nullable=False),
    Column("expected", Float, nullable=False),
    Column("implication_id", Integer),
    *_numbers("spared"),  # of the wanted votes, since they could not have changed its label
)

# `given` is the name in the file, and `annotator` that on the vote. An empty label is a skip.
round_answers = Table(
    "round_answers",
    schema,
    _owner("round_id", "rounds", key=True),
    Column("post_id", Integer, primary_key=True),
    Column("given", Text, primary_key=True),
    Column("batch_id", Integer, primary_key=True),
    Column("question_id", Integer, primary_key=True),
    *_texts("annotator", "label"),
)

# What people gave in the dashboard. `answers` is by question, and empty for a skip.
round_entries = Table(
    "round_entries",
    schema,
    _id(),
    _owner("round_id", "rounds", index=True),
    *_numbers("post_id"),
    *_texts("person", "implication"),
    Column("answers", Json, nullable=False),
    Column("token", Text, nullable=False, unique=True),  # so that one sent twice is stored once
    Column("withdrawn", Boolean, nullable=False),
    *_numbers("batch_id"),  # that made votes of it; 0 until one has
    Column("created_at", Float, nullable=False),
)

# What a lead has said of somebody who answers in the dashboard.
round_people = Table(
    "round_people",
    schema,
    _owner("round_id", "rounds", key=True),
    Column("person", Text, primary_key=True),
    *_texts("known_as"),  # among the dataset's annotators
    Column("set_aside", Boolean, nullable=False),
)

# The posts that each person has been dealt in a round.
round_hands = Table(
    "round_hands",
    schema,
    _owner("round_id", "rounds", key=True),
    Column("person", Text, primary_key=True),
    Column("post_id", Integer, primary_key=True),
    Column("place", Integer, nullable=False),
    Column("dealt_at", Float, nullable=False),
)

# The posts that are dealt to a reviewer, and so to nobody else.
leases = Table(
    "leases",
    schema,
    _owner("post_id", "posts", key=True),
    _owner("dataset_id", "datasets"),
    *_texts("reviewer"),
    Column("place", Integer, nullable=False),
    Column("expires_at", Float, nullable=False),
)

# Posts that somebody chose to review one by one. An address names them by the token.
selections = Table(
    "selections",
    schema,
    Column("token", Text, primary_key=True),
    _owner("dataset_id", "datasets"),
    *_texts("reviewer"),
    Column("post_ids", LargeBinary, nullable=False),
    Column("created_at", Float, nullable=False),
)

reviewers = Table(
    "reviewers",
    schema,
    Column("name", Text, primary_key=True),
    Column("preferences", Json, nullable=False),
)

# Of a question's clusters, under the question's key, and of the topics, under an empty one.
cluster_names = Table(
    "cluster_names",
    schema,
    _owner("dataset_id", "datasets", key=True),
    Column("question", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    *_texts("name"),
)

# The part of the guideline that is about one topic.
rules = Table(
    "rules",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    *_numbers("topic"),
    *_texts("text", "author"),
    Column("examples", Json, nullable=False),
    Column("created_at", Float, nullable=False),
    sqlite_autoincrement=True,
)

embeddings = Table(
    "embeddings",
    schema,
    Column("model", Text, primary_key=True),
    Column("text_hash", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

runs = Table(
    "runs",
    schema,
    _id(),
    # Empty until a job's import has created its dataset.
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), index=True),
    # The first run of the job that this one belongs to. A job's runs execute in order of id.
    Column("job_id", Integer),
    *_texts("kind", "status", "stage", "error"),
    # The process that took the job; empty while it waits.
    *_texts("worker"),
    Column("settings", Json, nullable=False),
    Column("provenance", Json),
    Column("metrics", Json),
    Column("progress", Float),
    Column("seconds_left", Float),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    Column("created_at", Float, nullable=False),
    Column("started_at", Float),
    Column("finished_at", Float),
    sqlite_autoincrement=True,
)

# A trial's guesses for the test posts of a dataset, which need not be the one it trained on.
evaluations = Table(
    "evaluations",
    schema,
    _owner("run_id", "runs", key=True),
    _owner("dataset_id", "datasets", key=True),
    Column("task", Text, primary_key=True),
    Column("labels", Json, nullable=False),
    Column("dev_macro_f1", Float, nullable=False),
    *_texts("details"),
    *(Column(name, LargeBinary, nullable=False) for name in ("post_ids", "truth", "guess")),
)

# Signals, predictions, clusters, neighbours, queues and coordinates.
run_frames = _frames("run_frames", _owner("run_id", "runs", key=True))

# The words of a post that pull a model towards `label`, or towards a split vote.
highlights = Table(
    "highlights",
    schema,
    _owner("run_id", "runs", key=True),
    Column("post_id", Integer, primary_key=True),
    Column("about", Text, primary_key=True),
    *_texts("label", "source"),
    Column("spans", Json, nullable=False),
    sqlite_with_rowid=False,
)
