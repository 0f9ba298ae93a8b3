"""Moving many rows between data frames and the database."""

from collections.abc import Iterable

import pandas as pd
import sqlalchemy as sa

BATCH_ROWS = 20_000


def fetch(connection: sa.Connection, query: sa.Select) -> pd.DataFrame:
    """Run a query into a frame whose column types hold even when there are no rows."""
    types = {name: _dtype(column) for name, column in query.selected_columns.items()}

    def frame(rows: Iterable[sa.Row]) -> pd.DataFrame:
        return pd.DataFrame(list(map(tuple, rows)), columns=list(types), dtype=object).astype(types)

    batches = [frame(rows) for rows in connection.execute(query).partitions(BATCH_ROWS)]
    return pd.concat(batches or [frame([])], ignore_index=True)


def insert(connection: sa.Connection, statement: sa.Insert, rows: pd.DataFrame) -> int:
    """Hand tuples straight to the driver, which is quicker than binding dictionaries."""
    dialect = connection.dialect
    compiled = statement.compile(dialect=dialect, column_keys=list(rows.columns))
    for start in range(0, len(rows), BATCH_ROWS):
        batch, columns = rows.iloc[start : start + BATCH_ROWS], []
        for name in compiled.positiontup or ():
            # As Python values, since SQLite stores a NumPy integer as a blob.
            values = batch[name].to_numpy(object, na_value=None).tolist()
            convert = statement.table.c[name].type.bind_processor(dialect)
            columns.append(map(convert, values) if convert else values)
        connection.exec_driver_sql(str(compiled), list(zip(*columns, strict=True)))
    return len(rows)


def among(column: sa.ColumnElement[int], ids: Iterable[int] | None) -> sa.ColumnElement[bool]:
    """Filter on any number of ids, or on none if `ids` is None."""
    if ids is None:
        return sa.true()
    # Written inline, because SQLite limits the number of parameters.
    return column.in_(sa.bindparam(None, [int(i) for i in ids], literal_execute=True))


def _dtype(column: sa.ColumnElement) -> str:
    if isinstance(column.type, sa.Integer):
        return "Int64" if getattr(column, "nullable", False) else "int64"
    return {sa.Text: "str", sa.Float: "float64", sa.Boolean: "bool"}.get(type(column.type), "O")
