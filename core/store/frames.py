"""Moving many rows between data frames and the database."""

import json
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from relook.core.store.engines import driver
from relook.core.store.tables import Json

BATCH_ROWS = 20_000
ARROW = {sa.Integer: pa.int64(), sa.Float: pa.float64()}


def fetch(connection: sa.Connection, query: sa.Select) -> pd.DataFrame:
    """Run a query into a frame whose column types hold even when there are no rows."""
    columns = dict(query.selected_columns.items())
    kinds = pa.struct({n: ARROW.get(type(c.type), pa.large_string()) for n, c in columns.items()})
    # The driver's tuples go straight to Arrow, which takes half the time of SQLAlchemy's rows.
    with connection.execute(query) as result:
        rows = iter(lambda: result.cursor.fetchmany(BATCH_ROWS), [])
        chunks = pa.chunked_array([pa.array(some, kinds) for some in rows], kinds)
    frame = pa.table(chunks.flatten(), list(columns)).to_pandas()
    for name, column in columns.items():
        if isinstance(column.type, Json):
            frame[name] = frame[name].astype(object).map(json.loads)
        elif isinstance(column.type, sa.Integer) and getattr(column, "nullable", False):
            frame[name] = frame[name].astype("Int64")
    return frame


def insert(connection: sa.Connection, table: sa.Table, rows: pd.DataFrame) -> int:
    """Hand tuples straight to the driver, which is quicker than binding dictionaries."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{table.name} ({', '.join(map(quote, rows.columns))})"
    for start in range(0, len(rows), BATCH_ROWS):
        batch = rows.iloc[start : start + BATCH_ROWS]
        tuples = zip(*(_values(table.c[name], batch[name]) for name in batch), strict=True)
        if connection.dialect.name == "postgresql":
            with driver(connection).cursor().copy(f"COPY {target} FROM STDIN") as copy:
                for row in tuples:
                    copy.write_row(row)
        else:
            marks = ", ".join("?" * rows.shape[1])
            connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(tuples))
    return len(rows)


def among(column: sa.ColumnElement[int], ids: Iterable[int] | None) -> sa.ColumnElement[bool]:
    """Filter on any number of ids, or on none if `ids` is None."""
    if ids is None:
        return sa.true()
    # Written inline, because SQLite limits the number of parameters.
    return column.in_(sa.bindparam(None, [int(i) for i in ids], literal_execute=True))


def _values(column: sa.Column, cells: pd.Series) -> Iterable[object]:
    if cells.dtype == "str":
        cells = cells.str.replace("\0", "")  # PostgreSQL cannot store it
    # As Python values, since SQLite stores a NumPy integer as a blob.
    values = cells.to_numpy(object, na_value=None).tolist()
    return map(json.dumps, values) if isinstance(column.type, Json) else values
