"""Workspaces that released versions wrote, on either database."""

import json
import shutil
from pathlib import Path

import sqlalchemy as sa
from alembic import command, config

FOLDER = Path(__file__).parents[1] / "workspaces"


def unpack(name, home, url=""):
    """With a `url`, its rows move to that empty PostgreSQL database, in their old schema."""
    shutil.unpack_archive(FOLDER / f"{name}.zip", home)
    if not url:
        return
    source, target, schema = (
        sa.create_engine(f"sqlite:///{home}/relook.db"),
        engine(url),
        sa.MetaData(),
    )
    with source.connect() as old, target.begin() as new:
        new.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        settings = config.Config(attributes={"connection": new})
        settings.set_main_option("script_location", "relook.core.store:migrations")
        command.upgrade(settings, name[:4])
        schema.reflect(new, only=lambda table, _: table != "alembic_version")
        for table in schema.sorted_tables:
            if rows := [row._asdict() for row in old.execute(table.select())]:
                new.execute(table.insert(), rows)
                if "id" in table.c:
                    sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                    new.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
    (home / "relook.db").unlink()


def engine(url):
    return sa.create_engine(
        url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool
    )


def as_released(name):
    """What that release read from it."""
    return json.loads((FOLDER / f"{name}.json").read_bytes())
