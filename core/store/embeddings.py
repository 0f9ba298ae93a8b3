"""Embeddings, kept by model and text so that a rerun embeds only what is new."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import tables as t
from relook.core.store.frames import insert
from relook.core.store.workspace import CHUNK_ROWS, Workspace


def cached(
    workspace: Workspace,
    model: str,
    texts: Sequence[str],
    embed: Callable[[list[str]], np.ndarray] | None = None,
) -> np.ndarray:
    """One vector per text, calling `embed` on those that have none yet."""
    hashes = [_hash(text) for text in texts]
    distinct = dict(zip(hashes, texts, strict=True))
    vectors = _read(workspace, model, distinct)
    if missing := [key for key in distinct if key not in vectors]:
        if not embed:
            raise RelookError("Some of these posts have no embedding. Scan the dataset again.")
        # Half precision halves the database, and moves a cosine by less than 0.001.
        fresh = [row.tobytes() for row in embed([distinct[key] for key in missing]).astype("<f2")]
        vectors.update(zip(missing, fresh, strict=True))
        rows = pd.DataFrame({"model": model, "text_hash": missing, "vector": fresh})
        workspace.write_gently(rows, _insert_new)
    joined = np.frombuffer(b"".join(vectors[key] for key in hashes), dtype="<f2")
    return joined.reshape(len(texts), -1).astype(np.float32)


def stored(workspace: Workspace, model: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """By text, the vectors of those that have one."""
    distinct = {_hash(text): text for text in texts}
    vectors = _read(workspace, model, distinct)
    return {distinct[key]: np.frombuffer(vector, dtype="<f2") for key, vector in vectors.items()}


def forget_unused(connection: sa.Connection) -> None:
    """Drop the vectors of texts that no post has. The next scan embeds implications again."""
    unused = set(connection.scalars(sa.select(t.embeddings.c.text_hash)))
    if unused:
        unused -= set(map(_hash, connection.scalars(sa.select(t.posts.c.text))))
    for model in (
        connection.scalars(sa.select(t.embeddings.c.model).distinct()).all() if unused else ()
    ):
        vector = sa.delete(t.embeddings).filter_by(model=model, text_hash=sa.bindparam("hash"))
        connection.execute(vector, [{"hash": key} for key in unused])


def _read(workspace: Workspace, model: str, hashes: Iterable[str]) -> dict[str, bytes]:
    vectors: dict[str, bytes] = {}
    e, waiting = t.embeddings.c, iter(hashes)
    with workspace.reading() as connection:
        while chunk := list(islice(waiting, CHUNK_ROWS)):
            query = sa.select(e.text_hash, e.vector).where(e.model == model, e.text_hash.in_(chunk))
            vectors.update((row.text_hash, row.vector) for row in connection.execute(query))
    return vectors


def _insert_new(connection: sa.Connection, rows: pd.DataFrame) -> None:
    """Another job may have embedded the same texts meanwhile."""
    e = t.embeddings.c
    which = e.model == rows.model.iloc[0], e.text_hash.in_(rows.text_hash.tolist())
    known = connection.scalars(sa.select(e.text_hash).where(*which)).all()
    insert(connection, t.embeddings, rows[~rows.text_hash.isin(known)])


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
