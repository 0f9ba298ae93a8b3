"""Every row gets its batch, and a dataset its question."""

import io
import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import pandas as pd
import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NEW_NUMBERS = {
    "posts": ["batch_id"],
    "votes": ["batch_id", "question_id", "adds", "repeats"],
    "implications": ["batch_id", "repeats"],
    "decisions": ["question_id", "batch_id", "last_batch_id"],
    "rounds": ["question_id"],
    "round_items": ["spared"],
}
NEW_TEXTS = {
    "datasets": ["guideline"],
    "rounds": ["token"],
    "decisions": ["concern", "wording", "option"],
}
# A dataset's rows in each table, as far as imports brought them.
IMPORTED = {
    "posts": "dataset_id = :dataset",
    "votes": "round = 0 AND (SELECT dataset_id FROM posts WHERE id = post_id) = :dataset",
    "implications": "(SELECT dataset_id FROM posts WHERE id = post_id) = :dataset",
}


def upgrade() -> None:
    _create_tables()
    _fill_batches()
    for (dataset,) in _run("SELECT id FROM datasets").all():
        batches = _run("SELECT * FROM batches WHERE dataset_id = :id ORDER BY id", id=dataset).all()
        for table in IMPORTED:
            _share_out(table, dataset, batches)
        _share_out_answers(dataset, batches)
    _fill_from_votes()
    _fill_decisions()
    _list_batches_in_runs()
    _number_names()
    _drop_the_old()


def _create_tables() -> None:
    def owner(name: str, table: str, **options: Any) -> sa.Column:
        key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
        return sa.Column(name, sa.Integer, key, nullable=False, **options)

    def filled(kind: Any, default: str | None, *names: str, **options: Any) -> list[sa.Column]:
        return [
            sa.Column(n, kind, nullable=False, server_default=default, **options) for n in names
        ]

    op.create_table(
        "batches",
        sa.Column("id", sa.Integer, primary_key=True),
        owner("dataset_id", "datasets", index=True),
        *filled(sa.Text, "", "kind", "digest", "author"),
        *filled(sa.Integer, "0", "round"),
        *filled(sa.Text, None, "reading", "report", "sources", "came_without"),
        *filled(sa.Boolean, None, "undone"),
        *filled(sa.Float, None, "created_at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "questions",
        sa.Column("id", sa.Integer, primary_key=True),
        owner("dataset_id", "datasets", index=True),
        *filled(sa.Text, "", "name", "kind", "scale"),
    )
    op.create_table(
        "options",
        owner("question_id", "questions", primary_key=True),
        owner("batch_id", "batches", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
    )
    op.create_table(
        "dataset_frames",
        owner("dataset_id", "datasets", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        *filled(sa.Integer, None, "parts"),
        *filled(sa.LargeBinary, None, "content"),
    )
    op.create_table(
        "fields",
        owner("post_id", "posts", primary_key=True),
        sa.Column("batch_id", sa.Integer, primary_key=True, index=True),
        *filled(sa.Text, "", "context", "split", "metadata"),
        *filled(sa.Integer, "0", "repeats"),
        *filled(sa.Boolean, None, "has_text"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "opinions",
        owner("batch_id", "batches", primary_key=True),
        *filled(sa.LargeBinary, None, "content"),
    )
    op.create_table(
        "judgements",
        owner("dataset_id", "datasets", primary_key=True),
        sa.Column("key", sa.Text, primary_key=True, index=True),
        *filled(sa.Text, None, "answer"),
    )
    op.create_table(
        "former_names",
        sa.Column("name", sa.Text, primary_key=True),
        owner("dataset_id", "datasets"),
    )
    op.create_table(
        "selections",
        sa.Column("token", sa.Text, primary_key=True),
        owner("dataset_id", "datasets"),
        *filled(sa.Text, "", "reviewer"),
        *filled(sa.LargeBinary, None, "post_ids"),
        *filled(sa.Float, None, "created_at"),
    )
    _run("CREATE TEMPORARY TABLE old_answers AS SELECT * FROM round_answers")
    op.drop_table("round_answers")
    op.create_table(
        "round_answers",
        owner("round_id", "rounds", primary_key=True),
        sa.Column("post_id", sa.Integer, primary_key=True),
        sa.Column("given", sa.Text, primary_key=True),
        sa.Column("batch_id", sa.Integer, primary_key=True),
        sa.Column("question_id", sa.Integer, primary_key=True),
        *filled(sa.Text, "", "annotator", "label"),
    )
    _run("CREATE TEMPORARY TABLE old_names AS SELECT * FROM cluster_names")
    op.drop_table("cluster_names")
    op.create_table(
        "cluster_names",
        owner("dataset_id", "datasets", primary_key=True),
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *filled(sa.Text, "", "name"),
    )
    op.create_table(
        "rules",
        sa.Column("id", sa.Integer, primary_key=True),
        owner("dataset_id", "datasets", index=True),
        *filled(sa.Integer, "0", "topic"),
        *filled(sa.Text, "", "text", "author"),
        *filled(sa.Text, None, "examples"),
        *filled(sa.Float, None, "created_at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "round_entries",
        sa.Column("id", sa.Integer, primary_key=True),
        owner("round_id", "rounds", index=True),
        *filled(sa.Integer, "0", "post_id", "batch_id"),
        *filled(sa.Text, "", "person", "implication"),
        *filled(sa.Text, None, "answers"),
        *filled(sa.Text, None, "token", unique=True),
        *filled(sa.Boolean, None, "withdrawn"),
        *filled(sa.Float, None, "created_at"),
    )
    op.create_table(
        "round_people",
        owner("round_id", "rounds", primary_key=True),
        sa.Column("person", sa.Text, primary_key=True),
        *filled(sa.Text, "", "known_as"),
        *filled(sa.Boolean, None, "set_aside"),
    )
    op.create_table(
        "round_hands",
        owner("round_id", "rounds", primary_key=True),
        sa.Column("person", sa.Text, primary_key=True),
        sa.Column("post_id", sa.Integer, primary_key=True),
        *filled(sa.Integer, None, "place"),
        *filled(sa.Float, None, "dealt_at"),
    )
    for table, names in NEW_NUMBERS.items():
        for column in filled(sa.Integer, "0", *names):
            op.add_column(table, column)
    for table, names in NEW_TEXTS.items():
        for column in filled(sa.Text, "", *names):
            op.add_column(table, column)
    op.drop_index("ix_decisions_batch")
    _run("ALTER TABLE decisions RENAME COLUMN batch TO token")
    op.create_index("ix_decisions_token", "decisions", ["token"])


def _fill_batches() -> None:
    """An import keeps its id, which runs refer to."""
    for old in _run("SELECT * FROM imports").all():
        report, is_answers = json.loads(old.report), old.digest.startswith("round ")
        _run(
            "INSERT INTO batches VALUES (:id, :dataset_id, :kind, :digest, '', :round, '{}', "
            ":report, :sources, '[]', FALSE, :created_at)",
            **old._asdict()
            | {
                "kind": "answers" if is_answers else "import",
                "round": int(old.digest.split()[1]) if is_answers else 0,
                "sources": json.dumps(report.pop("sources", None)),
                "report": json.dumps(report | {"new_labels": []}),
            },
        )
    if op.get_bind().dialect.name == "postgresql":
        _run("SELECT setval(pg_get_serial_sequence('batches', 'id'), MAX(id)) FROM batches")
    _run(
        "INSERT INTO questions (dataset_id, name, kind) SELECT id, 'label', 'choice' FROM datasets"
    )
    question = "SELECT id FROM questions WHERE dataset_id = rounds.dataset_id"
    _run(f"UPDATE rounds SET question_id = ({question})")


def _share_out(table: str, dataset: int, batches: Sequence[sa.Row]) -> None:
    """Ids rise from import to import, and each one's report says how many rows it added."""
    imports = [batch for batch in batches if batch.kind == "import"]
    query = f"SELECT id FROM {table} WHERE {IMPORTED[table]} ORDER BY id"
    ids = _run(query, dataset=dataset).scalars().all()
    starts = [0, *accumulate(json.loads(batch.report)[f"new_{table}"] for batch in imports)]
    for batch, start, end in zip(imports, starts, [*starts[1:-1], len(ids)], strict=False):
        if own := ids[start:end]:
            _run(
                f"UPDATE {table} SET batch_id = :batch "
                f"WHERE id BETWEEN :first AND :last AND {IMPORTED[table]}",
                **{"batch": batch.id, "first": own[0], "last": own[-1], "dataset": dataset},
            )


def _share_out_answers(dataset: int, batches: Sequence[sa.Row]) -> None:
    """An upload's votes were stored together, in the order of their posts, but not counted.

    So a new upload is taken to begin only where one must have. That keeps every vote in its place
    among the other votes and the decisions.
    """
    theirs = "JOIN posts ON posts.id = post_id WHERE posts.dataset_id = :id"
    votes = _run(f"SELECT votes.* FROM votes {theirs} AND round > 0 ORDER BY votes.id", id=dataset)
    decided = set(
        map(tuple, _run(f"SELECT post_id, last_vote_id FROM decisions {theirs}", id=dataset))
    )
    imported = "SELECT MIN(votes.id), votes.batch_id FROM votes"
    imports = _run(f"{imported} {theirs} AND round = 0 GROUP BY 2 ORDER BY 1", id=dataset).all()
    batch, last, voters, changes = 0, None, set[tuple[int, str]](), []
    for vote in votes.all():
        place = bisect_right(imports, vote.id, key=lambda one: one[0])
        last_import = imports[place - 1].batch_id if place else 0
        goes_on = (
            last is not None
            and (vote.round, vote.id) == (last.round, last.id + 1)
            and vote.post_id >= last.post_id
            and (vote.post_id, vote.annotator) not in voters
            and (vote.post_id, last.id) not in decided
        )
        if not goes_on:
            own = [one.id for one in batches if one.round == vote.round]
            batch = next((one for one in own if one > max(batch, last_import)), own[-1])
            voters = set()
        voters.add((vote.post_id, vote.annotator))
        changes.append({"batch": batch, "id": (last := vote).id})
    if changes:
        op.get_bind().execute(sa.text("UPDATE votes SET batch_id = :batch WHERE id = :id"), changes)


def _fill_from_votes() -> None:
    question = "SELECT questions.id FROM questions JOIN batches USING (dataset_id)"
    # An import either gave a post's first seat, and so replaced a lone vote, or took further ones.
    first_seat = (
        "SELECT 1 FROM votes first WHERE first.post_id = votes.post_id "
        "AND first.batch_id = votes.batch_id AND first.annotator = '' AND first.seat = 0"
    )
    _run(
        f"UPDATE votes SET question_id = ({question} WHERE batches.id = votes.batch_id), "
        f"adds = CASE WHEN seat = 0 OR EXISTS ({first_seat}) THEN 0 ELSE 1 END"
    )
    _run("INSERT INTO options SELECT DISTINCT question_id, batch_id, label FROM votes")
    _run(
        "INSERT INTO fields (post_id, batch_id, has_text) SELECT post_id, named.batch_id, FALSE "
        "FROM (SELECT post_id, batch_id FROM votes WHERE round = 0 "
        "UNION SELECT post_id, batch_id FROM implications) named "
        "JOIN posts ON posts.id = post_id WHERE named.batch_id != posts.batch_id"
    )
    # Each vote was an answer once, though only the last one was kept as such.
    answers = "FROM old_answers old JOIN rounds ON rounds.id = old.round_id"
    _run(
        "INSERT INTO round_answers SELECT round_id, old.post_id, given, batch_id, "
        "rounds.question_id, old.annotator, "
        f"votes.label {answers} JOIN votes ON votes.post_id = old.post_id "
        "AND votes.annotator = old.annotator AND votes.round = rounds.number"
    )
    first_upload = (
        "SELECT MIN(id) FROM batches WHERE dataset_id = rounds.dataset_id AND round = number"
    )
    _run(
        f"INSERT INTO round_answers SELECT round_id, post_id, given, ({first_upload}), "
        f"question_id, annotator, '' {answers} WHERE label = ''"
    )
    counts = "SELECT batch_id, COUNT(*) FROM votes WHERE round > 0 GROUP BY batch_id"
    for batch, votes in _run(counts).all():
        report = json.dumps({"new_votes": votes})
        _run("UPDATE batches SET report = :report WHERE id = :id", report=report, id=batch)


def _fill_decisions() -> None:
    ours = "dataset_id = decisions.dataset_id"
    next_batch = (
        "SELECT MIN(batch_id) FROM votes WHERE votes.post_id = decisions.post_id "
        "AND votes.id > decisions.last_vote_id AND decisions.implication_id IS NULL"
    )
    _run(
        f"UPDATE decisions SET question_id = (SELECT id FROM questions WHERE {ours}), "
        "concern = CASE WHEN implication_id IS NULL THEN 'label' ELSE 'implication' END, "
        f"last_batch_id = COALESCE(({next_batch}) - 1, (SELECT MAX(id) FROM batches WHERE {ours}))"
    )
    # A keep had no say in the wording, so it gets the one that it must leave in force.
    rewrite = (
        "SELECT text FROM decisions earlier "
        "WHERE earlier.implication_id = decisions.implication_id "
        "AND earlier.id < decisions.id AND earlier.action = 'rewrite' "
        "AND NOT EXISTS (SELECT 1 FROM decisions undoing WHERE undoing.undoes = earlier.id) "
        "ORDER BY earlier.id DESC LIMIT 1"
    )
    imported = "SELECT text FROM implications WHERE implications.id = decisions.implication_id"
    _run(
        f"UPDATE decisions SET wording = COALESCE(({rewrite}), ({imported})) "
        "WHERE implication_id IS NOT NULL"
    )
    # A rewrite from a round's answers has a SHA-256 for its token, and follows its upload.
    upload = (
        f"SELECT MAX(id) FROM batches WHERE {ours} AND round > 0 "
        "AND created_at <= decisions.created_at"
    )
    _run(
        f"UPDATE decisions SET batch_id = COALESCE(({upload}), 0) "
        "WHERE action = 'rewrite' AND LENGTH(token) = 64"
    )


def _list_batches_in_runs() -> None:
    """A run named the last import that it saw, and now names them all, and its question."""
    batches = _run("SELECT id, dataset_id FROM batches ORDER BY id").all()

    def listed(dataset: int | str, last: int, decision: int) -> list[Any]:
        return [[b.id for b in batches if b.dataset_id == int(dataset) and b.id <= last], decision]

    questions = {one.dataset_id: one.id for one in _run("SELECT * FROM questions")}
    for run in _run("SELECT id, dataset_id, kind, provenance FROM runs").all():
        if provenance := json.loads(run.provenance or "null"):
            if run.kind in ("scan", "train", "model", "trial") and run.dataset_id:
                provenance["questions"] = [f"{questions[run.dataset_id]}\nchoice\n"]
            if "revision" in provenance:
                provenance["revision"] = listed(run.dataset_id, *provenance["revision"])
            for dataset, old in provenance.get("revisions", {}).items():
                provenance["revisions"][dataset] = listed(dataset, *old)
            change = "UPDATE runs SET provenance = :provenance WHERE id = :id"
            _run(change, provenance=json.dumps(provenance), id=run.id)


def _number_names() -> None:
    """A name hung on a post, and showed on the cluster that held that post in the last run."""
    last = "SELECT id FROM runs WHERE dataset_id = :id AND status = 'done'"
    parts = (
        "SELECT content FROM run_frames WHERE name = 'predictions' "
        f"AND run_id = ({last} AND kind IN ('scan', 'train') ORDER BY finished_at DESC LIMIT 1)"
    )
    for question in _run("SELECT * FROM questions").all():
        query = "SELECT post_id, name FROM old_names WHERE dataset_id = :id ORDER BY post_id"
        if not (names := _run(query, id=question.dataset_id).all()):
            continue
        clusters: dict[int, int] = {}
        for content in _run(parts, id=question.dataset_id).scalars():
            posts = pd.read_parquet(io.BytesIO(content), columns=["post_id", "cluster"])
            clusters |= dict(posts.to_numpy().tolist())
        for number in {clusters[one.post_id] for one in names if one.post_id in clusters}:
            own = dict.fromkeys(one.name for one in names if clusters.get(one.post_id) == number)
            row = {"id": question.dataset_id, "key": f"{question.id}\nchoice\n", "number": number}
            _run(
                "INSERT INTO cluster_names VALUES (:id, :key, :number, :name)",
                **row,
                name=" / ".join(own),
            )


def _drop_the_old() -> None:
    for table in ("old_answers", "old_names", "import_frames", "imports"):
        op.drop_table(table)
    for table, column in (("datasets", "labels"), ("votes", "seat"), ("decisions", "last_vote_id")):
        op.drop_column(table, column)
    with op.batch_alter_table("posts", table_kwargs={"sqlite_autoincrement": True}) as posts:
        posts.drop_constraint("uq_posts_dataset_id_key")
    op.create_index("ix_posts_dataset_id_key", "posts", ["dataset_id", "key"])
    op.create_index("ix_posts_batch_id", "posts", ["batch_id"])


def _run(statement: str, **values: Any) -> sa.CursorResult:
    return op.get_bind().execute(sa.text(statement), values)
