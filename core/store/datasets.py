"""Finding datasets and reading them as they stand."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.questions import Question
from relook.core.dataset.record import Record, Revision
from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import Cure, RelookError, listed
from relook.core.store import questions, unfinished
from relook.core.store import tables as t
from relook.core.store.frames import among, fetch
from relook.core.store.rows import Rows
from relook.core.store.workspace import CHUNK_ROWS, Workspace


@dataclass(frozen=True)
class Dataset:
    """As seen through one of its questions, which is the first unless another was chosen."""

    workspace: Workspace
    id: int
    name: str
    token: str
    parts: tuple[Question, ...]  # its questions, with each option of several answers apart
    question: Question

    @property
    def questions(self) -> list[Question]:
        return list(dict.fromkeys(part.whole for part in self.parts))

    @property
    def first(self) -> Dataset:
        """What is of no question, such as implications and leaks, is scored with the first."""
        return self.about(self.parts[0])

    @property
    def setting(self) -> dict[str, str]:
        """For a run that is to work on its question."""
        return {} if self == self.first else {"question": self.question.key}

    @property
    def view(self) -> str:
        """Tells it from other datasets, and from itself with other questions."""
        return f"{self.token} {self.parts} {self.question}"

    def about(self, question: Question) -> Dataset:
        return replace(self, question=question)

    def each_part(self) -> list[Dataset]:
        return [self.about(part) for part in self.parts]

    def each_option(self) -> list[Dataset]:
        """The parts that its question stands for: itself, unless it takes several answers."""
        own = (self.about(part) for part in self.parts if part.whole == self.question)
        return list(own) or [self]

    def alone(self) -> Dataset:
        """As if it had no other question."""
        return replace(self, parts=tuple(one.question for one in self.each_option()))

    def one_part(self) -> Dataset:
        """For work that takes one question, or one option."""
        first, *others = self.each_option()
        if others:
            raise RelookError(
                f"{self.question.name!r} takes several answers, and this is for one at a time.",
                Cure("Choose an option, as", "question", shlex.quote(first.question.title)),
            )
        return first

    def rows(
        self,
        connection: sa.Connection,
        post_ids: Collection[int] | None = None,
        batches: Collection[int] | None = None,
    ) -> Rows:
        return Rows(connection, self.id, self.question, post_ids, batches)


def all_datasets(workspace: Workspace) -> list[Dataset]:
    def whole(row: sa.Row) -> Dataset:
        parts = questions.parts(connection, row.id)
        return Dataset(workspace, row.id, row.name, row.token, parts, parts[0])

    query = sa.select(*t.datasets.c["id", "name", "token"]).order_by(t.datasets.c.name)
    query = query.where(t.datasets.c.id.not_in(unfinished.DATASET_IDS))
    with workspace.reading() as connection:
        return [whole(row) for row in connection.execute(query).all()]


def find(workspace: Workspace, name: str) -> Dataset:
    datasets = {dataset.name: dataset for dataset in all_datasets(workspace)}
    if name not in datasets:
        if datasets:
            raise RelookError(f"No dataset is named {name!r}. There is {listed(datasets)}.")
        raise RelookError(f"No dataset is named {name!r}.", Cure("Add one", command="import"))
    return datasets[name]


def once_named(workspace: Workspace, name: str) -> Dataset | None:
    """The one that has this name, or else the one that had it last."""
    with workspace.reading() as connection:
        former = connection.scalar(sa.select(t.former_names.c.dataset_id).filter_by(name=name))
    known = [one for one in all_datasets(workspace) if one.name == name or one.id == former]
    return max(known, key=lambda one: one.name == name, default=None)


def check_exists(dataset: Dataset) -> None:
    with dataset.workspace.reading() as connection:
        if not connection.scalar(sa.select(t.datasets.c.id).filter_by(id=dataset.id)):
            raise RelookError(f"The dataset {dataset.name!r} has been deleted.")


def with_id(workspace: Workspace, dataset_id: int | None) -> Dataset:
    if matches := [dataset for dataset in all_datasets(workspace) if dataset.id == dataset_id]:
        return matches[0]
    raise RelookError("A dataset that this run needs has been deleted. Start it again without it.")


def load(
    dataset: Dataset,
    post_ids: Collection[int] | None = None,
    batches: Collection[int] | None = None,
) -> Snapshot:
    """The whole dataset or only some posts, as it stands or as these batches would leave it."""
    return Snapshot.of(record(dataset, post_ids, batches))


def load_parts(
    dataset: Dataset, post_ids: Collection[int] | None = None
) -> dict[Question, Snapshot]:
    """Every question, and every option of one with several answers."""
    with dataset.workspace.reading() as connection:
        records = {
            q: dataset.about(q).rows(connection, post_ids).record() for q in dataset.questions
        }
    return {
        part: Snapshot.of(records[part.whole].about(part) if part.option else records[part])
        for part in dataset.parts
    }


def record(
    dataset: Dataset,
    post_ids: Collection[int] | None = None,
    batches: Collection[int] | None = None,
) -> Record:
    with dataset.workspace.reading() as connection:
        return dataset.rows(connection, post_ids, batches).record()


def texts(dataset: Dataset, post_ids: Collection[int]) -> pd.Series:
    p = t.posts.c
    # The sum hides the dataset's index, as in `Rows`.
    query = sa.select(p.id, p.text).where(among(p.id, post_ids), p.dataset_id + 0 == dataset.id)
    with dataset.workspace.reading() as connection:
        return fetch(connection, query).set_index("id").text.rename_axis("post_id")


def labels(dataset: Dataset) -> list[str]:
    with dataset.workspace.reading() as connection:
        return dataset.rows(connection).labels()


def answered(dataset: Dataset, batches: Collection[int] | None = None) -> dict[Question, list[str]]:
    with dataset.workspace.reading() as connection:
        return questions.answered(connection, dataset.id, batches)


def revision(dataset: Dataset) -> Revision:
    last = sa.select(sa.func.max(t.decisions.c.id)).filter_by(dataset_id=dataset.id)
    with dataset.workspace.reading() as connection:
        return Revision(dataset.rows(connection).batches, connection.scalar(last) or 0)


def implication_count(dataset: Dataset) -> int:
    """Dropped ones too."""
    with dataset.workspace.reading() as connection:
        rows = dataset.rows(connection).of(t.implications, *t.implications.c["post_id", "text"])
        return _count(connection, rows.distinct())


def _count(connection: sa.Connection, query: sa.Select) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(query.subquery())) or 0


def checked_name(name: str, whose: str = "A dataset's") -> str:
    if not (0 < len(name) <= 100 and name == name.strip() and name.isprintable()):
        raise RelookError(
            f"{whose} name needs 1 to 100 printable characters, with no space at either end."
        )
    return name


def known_keys(dataset: Dataset, keys: Collection[str]) -> dict[str, int]:
    """The row of each post that the user knows by one of these ids."""
    by_key: dict[str, int] = {}
    with dataset.workspace.reading() as connection:
        query = dataset.rows(connection).posts(*t.posts.c["key", "id"])
        for some in batched(keys, CHUNK_ROWS, strict=False):
            rows = connection.execute(query.where(t.posts.c.key.in_(some)))
            by_key.update((row.key, row.id) for row in rows)
    return by_key


def post_ids(dataset: Dataset, keys: Sequence[str]) -> list[int]:
    by_key = known_keys(dataset, keys)
    if missing := [key for key in keys if key not in by_key]:
        raise RelookError(f"{dataset.name!r} has no post with the id {listed(missing)}.")
    return [by_key[key] for key in keys]


def overview(workspace: Workspace) -> pd.DataFrame:
    def described(dataset: Dataset) -> tuple[str, int, list[str]]:
        with workspace.reading() as connection:
            rows = dataset.rows(connection)
            return (
                dataset.name,
                _count(connection, rows.posts(t.posts.c.id)),
                next(iter(questions.answered(connection, dataset.id).values()), []),
            )

    table = pd.DataFrame(
        map(described, all_datasets(workspace)), columns=["name", "posts", "labels"]
    )
    return table.astype({"name": "str", "posts": "int64"})


def rename(dataset: Dataset, name: str) -> None:
    change = t.datasets.update().filter_by(id=dataset.id).values(name=checked_name(name))
    taken = sa.select(t.datasets.c.id).where(
        t.datasets.c.name == name, t.datasets.c.id != dataset.id
    )
    with dataset.workspace.writing() as connection:
        if connection.scalar(taken):
            raise RelookError(f"There is already a dataset named {name!r}. Pick another name.")
        adopt_uploads(connection, dataset)
        old = connection.scalar(sa.select(t.datasets.c.name).filter_by(id=dataset.id))
        connection.execute(t.former_names.delete().filter_by(name=old))
        connection.execute(t.former_names.insert(), {"name": old, "dataset_id": dataset.id})
        connection.execute(change)


def adopt_uploads(connection: sa.Connection, dataset: Dataset) -> None:
    """Until it has been imported, an upload's job knows its dataset only by name."""
    r = t.runs.c
    strays = connection.execute(sa.select(r.job_id, r.settings).where(r.dataset_id.is_(None)))
    ours = [run.job_id for run in strays if run.settings.get("dataset") == dataset.name]
    connection.execute(t.runs.update().where(among(r.job_id, ours)).values(dataset_id=dataset.id))


def guideline(dataset: Dataset) -> str:
    with dataset.workspace.reading() as connection:
        query = sa.select(t.datasets.c.guideline).filter_by(id=dataset.id)
        return connection.scalar(query) or ""
