"""Finding datasets and reading them as they stand."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action
from relook.core.dataset.snapshot import Snapshot, derive
from relook.core.errors import RelookError, listed
from relook.core.store import tables as t
from relook.core.store.frames import among, fetch
from relook.core.store.workspace import CHUNK_ROWS, Workspace


@dataclass(frozen=True)
class Dataset:
    workspace: Workspace
    id: int
    name: str
    token: str


def all_datasets(workspace: Workspace) -> list[Dataset]:
    with workspace.reading() as connection:
        rows = connection.execute(sa.select(t.datasets).order_by(t.datasets.c.name))
        return [Dataset(workspace, row.id, row.name, row.token) for row in rows]


def find(workspace: Workspace, name: str) -> Dataset:
    datasets = {dataset.name: dataset for dataset in all_datasets(workspace)}
    if name not in datasets:
        cure = f"There is {listed(datasets)}." if datasets else "Add one with `relook import`."
        raise RelookError(f"No dataset is named {name!r}. {cure}")
    return datasets[name]


def with_id(workspace: Workspace, dataset_id: int | None) -> Dataset:
    if found := [dataset for dataset in all_datasets(workspace) if dataset.id == dataset_id]:
        return found[0]
    raise RelookError("A dataset that this run needs has been deleted. Start it again without it.")


def load(
    dataset: Dataset, post_ids: Collection[int] | None = None, import_id: int | None = None
) -> Snapshot:
    """The whole dataset, or only the given posts. Given `import_id`, that must be the latest."""
    with dataset.workspace.reading() as connection:
        if import_id and import_id != _latest(connection, t.imports, dataset.id):
            raise RelookError("An import changed the dataset meanwhile. Try again.")
        return read(connection, dataset.id, post_ids)


def read(
    connection: sa.Connection, dataset_id: int, post_ids: Collection[int] | None = None
) -> Snapshot:
    def rows(table: sa.Table) -> pd.DataFrame:
        return fetch(connection, posts_rows(table, dataset_id, post_ids)).sort_values("id")

    decisions = decisions_in_force(dataset_id, post_ids)
    return derive(
        labels(connection, dataset_id),
        rows(t.posts).drop(columns="dataset_id").set_index("id").rename_axis("post_id"),
        rows(t.votes),
        rows(t.implications).set_index("id").rename_axis("implication_id"),
        fetch(connection, decisions),
    )


def texts(dataset: Dataset, post_ids: Collection[int]) -> pd.Series:
    query = sa.select(t.posts.c.id, t.posts.c.text).where(among(t.posts.c.id, post_ids))
    with dataset.workspace.reading() as connection:
        return fetch(connection, query).set_index("id").text.rename_axis("post_id")


def labels(connection: sa.Connection, dataset_id: int) -> list[str]:
    query = sa.select(t.datasets.c.labels).where(t.datasets.c.id == dataset_id)
    return list(connection.execute(query).scalar_one())


def posts_rows(
    table: sa.Table, dataset_id: int, post_ids: Collection[int] | None = None
) -> sa.Select:
    """Select a dataset's posts, or the rows of a table that hangs on them."""
    query = sa.select(table).where(_of(t.posts.c.dataset_id, dataset_id, t.posts.c.id, post_ids))
    return query if table is t.posts else query.join(t.posts)


def decisions_in_force(dataset_id: int, post_ids: Collection[int] | None = None) -> sa.Select:
    """Select the decisions that nobody has undone, oldest first."""
    d, undoing = t.decisions.c, t.decisions.alias()
    return (
        sa.select(t.decisions)
        .where(_of(d.dataset_id, dataset_id, d.post_id, post_ids))
        .where(d.action != Action.UNDO, ~sa.exists().where(undoing.c.undoes == d.id))
        .order_by(d.id)
    )


def _of(
    dataset: sa.Column, dataset_id: int, post: sa.Column, post_ids: Collection[int] | None
) -> sa.ColumnElement[bool]:
    # The sum hides the dataset's index, which SQLite would otherwise walk from end to end.
    return ((dataset if post_ids is None else dataset + 0) == dataset_id) & among(post, post_ids)


def revision(dataset: Dataset) -> tuple[int, int]:
    """The latest import and the latest decision. While they stay the same, so does the dataset."""
    with dataset.workspace.reading() as c:
        return _latest(c, t.imports, dataset.id), _latest(c, t.decisions, dataset.id)


def _latest(connection: sa.Connection, table: sa.Table, dataset_id: int) -> int:
    query = sa.select(sa.func.max(table.c.id)).where(table.c.dataset_id == dataset_id)
    return connection.scalar(query) or 0


def implication_count(dataset: Dataset) -> int:
    """Dropped ones too."""
    owner = sa.select(t.posts.c.dataset_id).where(t.posts.c.id == t.implications.c.post_id)
    query = sa.select(sa.func.count()).select_from(t.implications)
    with dataset.workspace.reading() as connection:
        return connection.scalar(query.where(owner.scalar_subquery() == dataset.id)) or 0


def checked_name(name: str, whose: str = "A dataset's") -> str:
    if not (0 < len(name) <= 100 and name == name.strip() and name.isprintable()):
        raise RelookError(
            f"{whose} name needs 1 to 100 printable characters, with no space at either end."
        )
    return name


def known_keys(dataset: Dataset, keys: Collection[str]) -> dict[str, int]:
    """The row of each post that the user knows by one of these ids."""
    with dataset.workspace.reading() as connection:
        return ids_by_key(connection, dataset.id, list(keys))


def ids_by_key(connection: sa.Connection, dataset_id: int, keys: list[str]) -> dict[str, int]:
    query = sa.select(t.posts.c.key, t.posts.c.id).filter_by(dataset_id=dataset_id)
    found: dict[str, int] = {}
    for start in range(0, len(keys), CHUNK_ROWS):
        some = t.posts.c.key.in_(keys[start : start + CHUNK_ROWS])
        found.update((row[0], row[1]) for row in connection.execute(query.where(some)))
    return found


def post_ids(dataset: Dataset, keys: Sequence[str]) -> list[int]:
    found = known_keys(dataset, keys)
    if missing := [key for key in keys if key not in found]:
        raise RelookError(f"{dataset.name!r} has no post with the id {listed(missing)}.")
    return [found[key] for key in keys]


def overview(workspace: Workspace) -> pd.DataFrame:
    posts = sa.select(sa.func.count()).where(t.posts.c.dataset_id == t.datasets.c.id)
    query = sa.select(t.datasets.c.name, posts.label("posts"), t.datasets.c.labels)
    with workspace.reading() as connection:
        return fetch(connection, query.order_by(t.datasets.c.name))


def rename(dataset: Dataset, name: str) -> None:
    change = t.datasets.update().filter_by(id=dataset.id).values(name=checked_name(name))
    taken = sa.select(t.datasets.c.id).where(
        t.datasets.c.name == name, t.datasets.c.id != dataset.id
    )
    with dataset.workspace.writing() as connection:
        if connection.scalar(taken):
            raise RelookError(f"There is already a dataset named {name!r}. Pick another name.")
        adopt_uploads(connection, dataset)
        connection.execute(change)


def adopt_uploads(connection: sa.Connection, dataset: Dataset) -> None:
    """Until it has been imported, an upload's job knows its dataset only by name."""
    r = t.runs.c
    strays = connection.execute(sa.select(r.job_id, r.settings).where(r.dataset_id.is_(None)))
    ours = [run.job_id for run in strays if run.settings.get("dataset") == dataset.name]
    connection.execute(t.runs.update().where(among(r.job_id, ours)).values(dataset_id=dataset.id))
