"""Embeddings, kept by model and text so that a rerun embeds only what is new."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import tables as t
from relook.core.store.frames import insert
from relook.core.store.workspace import CHUNK_ROWS, Workspace

# Half precision halves the database, and moves a cosine by less than 0.001.
STORED = np.dtype("<f2")


def cached(
    workspace: Workspace,
    model: str,
    texts: Sequence[str],
    embed: Callable[[list[str]], Iterable[np.ndarray]] | None = None,
) -> np.ndarray:
    """One vector per text. `embed` yields those that are missing, in pieces, to be stored."""
    places, hashes = pd.factorize(np.array([*map(_hash, texts)], dtype=object))
    vectors, missing = np.empty((0, 0), STORED), np.ones(len(hashes), dtype=bool)

    def keep(rows: np.ndarray, piece: np.ndarray) -> None:
        nonlocal vectors
        if not len(vectors):
            vectors = np.empty((len(hashes), piece.shape[1]), STORED)
        vectors[rows], missing[rows] = piece, False

    for rows, piece in _read(workspace, model, hashes):
        keep(rows, piece)
    if len(waiting := np.flatnonzero(missing)):
        if not embed:
            raise RelookError("Some of these posts have no embedding. Scan the dataset again.")
        firsts = np.unique(places, return_index=True)[1]
        for piece in embed([texts[first] for first in firsts[waiting]]):
            rows, waiting = np.split(waiting, [len(piece)])
            keep(rows, piece)
            fresh = {"text_hash": hashes[rows], "vector": [row.tobytes() for row in vectors[rows]]}
            workspace.write_in_chunks(pd.DataFrame({"model": model, **fresh}), _insert_new)
    return vectors[places].astype(np.float32)


def stored(workspace: Workspace, model: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """By text, the vectors of those that have one."""
    pieces = _read(workspace, model, [*map(_hash, texts)])
    return {texts[row]: own for piece in pieces for row, own in zip(*piece, strict=True)}


def forget_unused(connection: sa.Connection) -> None:
    """Drop the vectors of texts that no post has. The next scan embeds implications again."""
    unused = set(connection.scalars(sa.select(t.embeddings.c.text_hash)))
    if unused:
        unused -= set(map(_hash, connection.scalars(sa.select(t.posts.c.text))))
    if not unused:
        return
    for model in connection.scalars(sa.select(t.embeddings.c.model).distinct()).all():
        vector = sa.delete(t.embeddings).filter_by(model=model, text_hash=sa.bindparam("hash"))
        connection.execute(vector, [{"hash": key} for key in unused])


def _read(
    workspace: Workspace, model: str, hashes: Sequence[str] | np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """In pieces: the places of some of the hashes, and their vectors."""
    e = t.embeddings.c
    with workspace.reading() as connection:
        for start in range(0, len(hashes), CHUNK_ROWS):
            places = {key: n for n, key in enumerate(hashes[start : start + CHUNK_ROWS], start)}
            query = sa.select(e.text_hash, e.vector).where(
                e.model == model, e.text_hash.in_(places)
            )
            if rows := connection.execute(query).all():
                joined = np.frombuffer(b"".join(row.vector for row in rows), STORED)
                yield (
                    np.array([places[row.text_hash] for row in rows]),
                    joined.reshape(len(rows), -1),
                )


def _insert_new(connection: sa.Connection, rows: pd.DataFrame) -> None:
    """Another job may have embedded the same texts meanwhile."""
    e = t.embeddings.c
    which = e.model == rows.model.iloc[0], e.text_hash.in_(rows.text_hash.tolist())
    known = connection.scalars(sa.select(e.text_hash).where(*which)).all()
    insert(connection, t.embeddings, rows[~rows.text_hash.isin(known)])


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
