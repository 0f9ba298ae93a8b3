import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support.processes import free_port

import relook
from relook.core.store import job_queue
from relook.core.store.tables import schema
from relook.core.store.workspace import SCHEMA_VERSION, Workspace, open_workspace

SECRET = "hunter2"


@pytest.mark.databases
def test_the_migrations_build_the_schema(workspace):
    with workspace.reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema) == []
        assert context.get_current_revision() == SCHEMA_VERSION


def test_the_database_url_replaces_the_file(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    assert open_workspace().model_folder(1) != workspace.model_folder(1)
    assert (tmp_path / "other.db").exists()


@pytest.mark.databases
def test_a_new_workspace_is_private(workspace):
    assert workspace.home.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:SECRET@127.0.0.1:PORT/db",
        "postgres://me:SECRET@127.0.0.1:PORT/db",
        "postgresql://127.0.0.1:PORT/db?password=SECRET",
        "postgresql://me:x@SECRET@127.0.0.1:PORT/db",
        "postgresql://me:x@SECRET/y@127.0.0.1:PORT/db",
        "postgresql://me:SECRET",
        "postgresql//me:SECRET@127.0.0.1",
        "mysql://me:SECRET@127.0.0.1:PORT/db",
    ],
)
def test_no_message_shows_the_password(tmp_path, url):
    with pytest.raises(relook.RelookError, match="RELOOK_DATABASE_URL") as refused:
        Workspace(tmp_path, url.replace("SECRET", SECRET).replace("PORT", str(free_port())))
    assert SECRET not in str(refused.value)


@pytest.mark.databases("postgresql")
def test_nor_a_wrong_password(workspace):
    wrong = sa.make_url(workspace.url).set(password=SECRET).render_as_string(hide_password=False)
    with pytest.raises(relook.RelookError, match="authentication failed") as refused:
        Workspace(workspace.home, wrong)
    assert SECRET not in str(refused.value)


@pytest.mark.databases("postgresql")
def test_the_queue_connects_as_the_store_does(workspace):
    spaced = Workspace(workspace.home, workspace.url + "?options=-c%20search_path%3Dpublic")
    job_queue.enqueue(spaced, 7)
    with job_queue.connected(workspace) as waiting:
        assert waiting.take() == 7
    spaced.close()


def test_a_folder_that_others_may_enter_shows_them_nothing(tmp_path):
    (tmp_path / "open").mkdir(0o755)
    Workspace(tmp_path / "open")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "open").iterdir()} == {0}
