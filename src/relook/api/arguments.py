"""Reading the API's arguments."""

import getpass
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from relook.core.importing.cells import as_text
from relook.core.importing.files import Source
from relook.core.services.users import User
from relook.core.store import datasets
from relook.core.store.datasets import Dataset
from relook.core.store.workspace import open_workspace


def user(name: str | None = None) -> User:
    """Whoever can open the workspace's files is a lead."""
    return User(open_workspace(), name or getpass.getuser())


def find(name: str) -> Dataset:
    return datasets.find(open_workspace(), name)


def find_all(names: str | Sequence[str]) -> list[Dataset]:
    return [find(name) for name in dict.fromkeys(as_list(names))]


def as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, Source) else [given]


def as_texts(mapping: Mapping[Any, Any] | None) -> dict[str, str]:
    return {as_text(old): as_text(new) for old, new in (mapping or {}).items()}
