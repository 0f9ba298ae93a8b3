import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from relook import RelookError
from relook.core.store.tables import schema
from relook.core.store.workspace import SCHEMA_VERSION, Workspace, open_workspace


def test_the_migrations_build_the_schema(workspace):
    with workspace.reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema) == []
        assert context.get_current_revision() == SCHEMA_VERSION


def test_a_newer_workspace_is_refused(workspace):
    with workspace.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(RelookError, match="newer Relook"):
        Workspace(workspace.home, "")


def test_the_database_url_replaces_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    open_workspace()
    assert (tmp_path / "other.db").exists()


def test_a_new_workspace_is_private(workspace):
    assert workspace.home.stat().st_mode & 0o077 == 0
