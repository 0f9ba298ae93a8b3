"""Alembic's entry point. It is handed an open transaction, which it fails if rows go missing."""

import sqlalchemy as sa
from alembic import context

from relook.core.errors import StoreError, listed
from relook.core.store.tables import schema

connection: sa.Connection = context.config.attributes["connection"]
is_sqlite = connection.dialect.name == "sqlite"


def sizes() -> dict[str, int]:
    stored = schema.tables.keys() & sa.inspect(connection).get_table_names()
    count = sa.select(sa.func.count()).select_from
    return {name: connection.execute(count(sa.table(name))).scalar_one() for name in stored}


# SQLite alters a table by dropping it for a copy, which would cascade to the rows that hang on it.
if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_keys").scalar():
    raise StoreError("A migration must run with foreign keys off.")
before = sizes()
context.configure(connection=connection, target_metadata=schema)
context.run_migrations()
after = sizes()
damaged = {name for name, rows in before.items() if after.get(name, 0) < rows}
if is_sqlite:
    damaged.update(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())
if damaged:
    raise StoreError(
        f"Upgrading the workspace would lose rows of {listed(sorted(damaged))}, so it is left as "
        "it was. The release that wrote it still opens it."
    )
