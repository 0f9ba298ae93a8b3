"""Who is asking. Every service takes a User first, and says which role may call it."""

import getpass
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, cast

from relook.core.choices import Role
from relook.core.errors import RelookError
from relook.core.store.datasets import Dataset, check_exists
from relook.core.store.workspace import Workspace


@dataclass(frozen=True)
class User:
    workspace: Workspace
    name: str
    role: Role = Role.LEAD


def account_name() -> str:
    """Of whoever runs Relook on this machine."""
    try:
        return getpass.getuser()
    except OSError:  # a container's account may have no name
        return "lead"


class NotAllowed(RelookError):
    """The user's role does not cover this."""


def _for[Service: Callable[..., Any]](*roles: Role) -> Callable[[Service], Service]:
    def guard(service: Service) -> Service:
        @wraps(service)
        def checked(user: User, *arguments: Any, **options: Any) -> Any:
            if user.role not in roles:
                who, a = " or a ".join(roles), "an" if user.role == Role.ANNOTATOR else "a"
                raise NotAllowed(f"Only a {who} can do that, and you are {a} {user.role} here.")
            for dataset in (one for one in arguments if isinstance(one, Dataset)):
                check_exists(dataset)  # a page can hold on to one for hours
            return service(user, *arguments, **options)

        vars(checked)["roles"] = roles
        return cast(Service, checked)

    return guard


for_leads, for_reviewers = _for(Role.LEAD), _for(Role.LEAD, Role.REVIEWER)
for_everyone = _for(*Role)


def as_is[**Rest, Result](
    work: Callable[Rest, Result],
) -> Callable[Concatenate[User, Rest], Result]:
    """For a service that adds nothing to a function of core but the check of the role."""
    return cast(Any, wraps(work)(lambda user, *rest, **options: work(*rest, **options)))


def in_workspace[**Rest, Result](
    work: Callable[Concatenate[Workspace, Rest], Result],
) -> Callable[Concatenate[User, Rest], Result]:
    """As `as_is`, for a function that takes the workspace first."""
    return cast(Any, wraps(work)(lambda user, *rest, **more: work(user.workspace, *rest, **more)))
