"""Alembic's entry point. The workspace hands it an open transaction."""

from alembic import context

from relook.core.store.tables import schema

context.configure(connection=context.config.attributes["connection"], target_metadata=schema)
context.run_migrations()
