"""Whole data frames in the database, as Parquet in parts."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store.frames import among
from relook.core.store.workspace import PAUSE_SECONDS, Workspace

PART_ROWS = 20_000


@dataclass(frozen=True)
class StoredFrames:
    """The frames of one run, or of one state of a dataset. They are stored without their index."""

    workspace: Workspace
    owner: sa.Column
    owner_id: int
    prefix: str = ""  # of their names

    def write(self, name: str, frame: pd.DataFrame) -> None:
        """A transaction for each part, so that reviewers' decisions get in between."""
        whole = pa.Table.from_pandas(frame, preserve_index=False)
        starts = range(0, max(len(frame), 1), PART_ROWS)
        shared = {self.owner.name: self.owner_id, "name": self.prefix + name, "parts": len(starts)}
        for part, start in enumerate(starts):
            sink = pa.BufferOutputStream()
            pq.write_table(whole.slice(start, PART_ROWS), sink, compression="zstd")
            row = shared | {"part": part, "content": sink.getvalue().to_pybytes()}
            with self.workspace.writing() as connection:
                connection.execute(self.owner.table.insert(), row)
            time.sleep(PAUSE_SECONDS * (len(starts) > 1))

    def clear(self) -> None:
        """A part at a time, as it was written."""
        c = self.owner.table.c
        ours = (self.owner == self.owner_id) & c.name.startswith(self.prefix)
        own = self.owner.table.delete().where(ours)
        with self.workspace.reading() as connection:
            parts = connection.execute(sa.select(c.name, c.part).where(ours))
            deletions = [own.filter_by(name=name, part=part) for name, part in parts]
        for deletion in deletions:
            with self.workspace.writing() as connection:
                connection.execute(deletion)
            time.sleep(PAUSE_SECONDS * (len(deletions) > 50))

    def holds(self, name: str) -> bool:
        with self.workspace.reading() as connection:
            return self._is_whole(connection, name)

    def read(self, name: str) -> pd.DataFrame:
        return self._parts(name).to_pandas()

    def read_rows(self, name: str, rows: Sequence[int]) -> pd.DataFrame:
        """Only the parts that hold these rows are opened."""
        parts, within = np.divmod(np.asarray(rows, dtype=np.int64), PART_ROWS)
        opened = np.union1d(parts, [0])
        table = self._parts(name, opened)
        return table.take(np.searchsorted(opened, parts) * PART_ROWS + within).to_pandas()

    def _named(self, name: str) -> sa.ColumnElement[bool]:
        return (self.owner == self.owner_id) & (self.owner.table.c.name == self.prefix + name)

    def _is_whole(self, connection: sa.Connection, name: str) -> bool:
        stored = sa.select(self.owner.table.c.parts).where(self._named(name))
        parts = connection.scalars(stored).all()
        return bool(parts) and len(parts) == parts[0]

    def _parts(self, name: str, numbers: np.ndarray | None = None) -> pa.Table:
        c = self.owner.table.c
        query = sa.select(c.content).where(self._named(name), among(c.part, numbers))
        with self.workspace.reading() as connection, ThreadPoolExecutor(pa.cpu_count()) as pool:
            if not self._is_whole(connection, name):
                raise RelookError("The dataset changed meanwhile. Try again.")
            contents = connection.scalars(query.order_by(c.part))
            return pa.concat_tables(list(pool.map(_decoded, contents)))


def _decoded(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
