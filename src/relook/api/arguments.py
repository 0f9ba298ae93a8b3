"""Reading the API's arguments, and handing them to the services."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate

import pandas as pd

from relook.core.importing.cells import as_text
from relook.core.importing.files import Source
from relook.core.services import Dataset, datasets, open_workspace, questions
from relook.core.services.users import User, account_name


def user(name: str | None = None) -> User:
    """Whoever can open the workspace's files is a lead."""
    return User(open_workspace(), name or account_name())


def as_user[**Rest, Result](
    service: Callable[Concatenate[User, Rest], Result],
) -> Callable[Rest, Result]:
    """A service as a function of the API."""
    return _described(lambda *rest, **options: service(user(), *rest, **options), service)


def by_name[**Rest, Result](
    service: Callable[Concatenate[User, Dataset, Rest], Result],
) -> Callable[Concatenate[str, Rest], Result]:
    """As `as_user`, for a service on a dataset, which the API takes by its name."""

    def call(dataset: str, *rest: Any, **options: Any) -> Result:
        return service(user(), find(dataset), *rest, **options)

    return _described(call, service)


def by_question[Result](service: Callable[..., Result]) -> Callable[..., Result]:
    """As `by_name`, with a `question` to choose. The default is the dataset's first."""

    def call(dataset: str, *rest: Any, question: str | None = None, **options: Any) -> Result:
        return service(user(), ask(dataset, question), *rest, **options)

    return _described(call, service, inspect.signature(call).parameters["question"])


def by_option(service: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    """As `by_question`. Of several answers, each option's table follows the last one's."""

    @wraps(service)
    def joined(user: User, dataset: Dataset, *rest: Any, **options: Any) -> pd.DataFrame:
        if (every := dataset.each_option()) == [dataset]:
            return service(user, dataset, *rest, **options)
        tables = (
            service(user, one, *rest, **options).assign(option=one.question.option) for one in every
        )
        return pd.concat(tables, ignore_index=True)

    return by_question(joined)


def by_part[Result](service: Callable[..., Result]) -> Callable[..., Result]:
    """As `by_question`. Of several answers, one option has to be chosen."""

    @wraps(service)
    def of_part(user: User, dataset: Dataset, *rest: Any, **options: Any) -> Result:
        return service(user, dataset.one_part(), *rest, **options)

    return by_question(of_part)


def ask(dataset: str, question: str | None) -> Dataset:
    return questions.ask(user(), find(dataset), question)


def find(name: str) -> Dataset:
    return datasets.find(user(), name)


def find_all(names: str | Sequence[str]) -> list[Dataset]:
    return [find(name) for name in dict.fromkeys(as_list(names))]


def as_list(given: Any) -> list[Any]:
    is_one = isinstance(given, Source.__value__) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def as_texts(mapping: Mapping[Any, Any] | None) -> dict[str, str]:
    return {as_text(old): as_text(new) for old, new in (mapping or {}).items()}


def _described(call: Any, service: Any, *more: inspect.Parameter) -> Any:
    """So that `help` and a notebook's completion show the service's arguments."""
    signature = inspect.signature(service)
    _, *rest = signature.parameters.values()
    shown = [one.replace(annotation=str) if one.annotation is Dataset else one for one in rest]
    call.__signature__, call.__doc__ = (
        signature.replace(parameters=[*shown, *more]),
        service.__doc__,
    )
    call.__name__ = call.__qualname__ = service.__name__
    return call
