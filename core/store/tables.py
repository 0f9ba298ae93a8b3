"""The schema. Text columns hold an empty string, not NULL, where there is no value."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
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


def _id() -> Column:
    return Column("id", Integer, primary_key=True)


def _texts(*names: str) -> list[Column]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


def _owner(name: str, table: str, *, key: bool = False, index: bool = False) -> Column:
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, owner, nullable=False, primary_key=key, index=index)


def _per_post(name: str, *columns: Column) -> Table:
    # No foreign key on post_id: it would need a second index, which slows publishing.
    post = Column("post_id", Integer, primary_key=True)
    run = _owner("run_id", "runs", key=True)
    return Table(name, schema, run, post, *columns, sqlite_with_rowid=False)


# Times are seconds since 1970, UTC. AUTOINCREMENT keeps a deleted row's id from being reused
# while a queue, a page or a decision still refers to it.
datasets = Table(
    "datasets",
    schema,
    _id(),
    Column("name", Text, nullable=False, unique=True),
    Column("labels", JSON, nullable=False),
    sqlite_autoincrement=True,
)

imports = Table(
    "imports",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    *_texts("digest"),
    Column("report", JSON, nullable=False),
    Column("created_at", Float, nullable=False),
)

posts = Table(
    "posts",
    schema,
    _id(),
    _owner("dataset_id", "datasets"),
    *_texts("key", "text", "context", "split", "metadata"),
    UniqueConstraint("dataset_id", "key"),
    sqlite_autoincrement=True,
)

votes = Table(
    "votes",
    schema,
    _id(),
    _owner("post_id", "posts", index=True),
    *_texts("annotator", "label", "metadata"),
    # Tells a post's unnamed voters apart; 0 for a named annotator.
    Column("seat", Integer, nullable=False),
    sqlite_autoincrement=True,
)

implications = Table(
    "implications",
    schema,
    _id(),
    _owner("post_id", "posts", index=True),
    *_texts("text", "target", "author"),
    sqlite_autoincrement=True,
)

decisions = Table(
    "decisions",
    schema,
    _id(),
    _owner("dataset_id", "datasets", index=True),
    _owner("post_id", "posts", index=True),
    Column("implication_id", ForeignKey("implications.id", ondelete="CASCADE"), index=True),
    *_texts("action", "label", "text", "note", "reviewer", "queue"),
    Column("undoes", Integer),
    # Votes with a higher id came after the decision.
    Column("last_vote_id", Integer, nullable=False),
    Column("created_at", Float, nullable=False),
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
    Column("settings", JSON, nullable=False),
    Column("provenance", JSON),
    Column("metrics", JSON),
    Column("progress", Float),
    Column("seconds_left", Float),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    Column("created_at", Float, nullable=False),
    Column("started_at", Float),
    Column("heartbeat_at", Float),
    Column("finished_at", Float),
    sqlite_autoincrement=True,
)

signals = Table(
    "signals",
    schema,
    _owner("run_id", "runs", key=True),
    Column("name", Text, primary_key=True),
    *_texts("about"),
    Column("labels", JSON, nullable=False),
    Column("post_ids", LargeBinary, nullable=False),
    Column("outputs", LargeBinary, nullable=False),
)

# A trial's guesses for the test posts of a dataset, which need not be the one it trained on.
evaluations = Table(
    "evaluations",
    schema,
    _owner("run_id", "runs", key=True),
    _owner("dataset_id", "datasets", key=True),
    Column("task", Text, primary_key=True),
    Column("labels", JSON, nullable=False),
    Column("dev_macro_f1", Float, nullable=False),
    *_texts("details"),
    *(Column(name, LargeBinary, nullable=False) for name in ("post_ids", "truth", "guess")),
)

clusters = Table(
    "clusters",
    schema,
    _owner("run_id", "runs", key=True),
    Column("cluster", Integer, primary_key=True),
    *_texts("label"),
    Column("anchor_id", Integer, nullable=False),
    Column("size", Integer, nullable=False),
)

predictions = _per_post(
    "predictions",
    *_texts("predicted"),
    Column("confidence", Float),
    Column("error_score", Float),
    Column("disagreement_score", Float),
    Column("likely_disagreement", Boolean, nullable=False),
    Column("cluster", Integer, nullable=False),
    Column("nearest_ids", JSON, nullable=False),
)

coordinates = _per_post(
    "coordinates", Column("x", Float, nullable=False), Column("y", Float, nullable=False)
)

flags = Table(
    "flags",
    schema,
    _owner("run_id", "runs", key=True),
    Column("queue", Text, primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("post_id", Integer, nullable=False),
    Column("implication_id", Integer),
    Column("score", Float, nullable=False),
    Column("flagged", Boolean, nullable=False),
    *_texts("reason", "suggestion"),
    Column("twin_id", Integer),
    sqlite_with_rowid=False,
)

# The words of a post that pull a model towards `label`, or towards a split vote.
highlights = _per_post(
    "highlights",
    Column("about", Text, primary_key=True),
    *_texts("label", "source"),
    Column("spans", JSON, nullable=False),
)
