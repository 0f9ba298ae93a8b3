"""Who is asking. Every service takes a User first, and says which role may call it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

from relook.core.choices import Role
from relook.core.errors import RelookError
from relook.core.store.workspace import Workspace

Service = TypeVar("Service", bound=Callable[..., Any])


@dataclass(frozen=True)
class User:
    workspace: Workspace
    name: str
    role: Role = Role.LEAD


class NotAllowed(RelookError):
    """The user's role does not cover this."""


def _for(*roles: Role) -> Callable[[Service], Service]:
    def guard(service: Service) -> Service:
        @wraps(service)
        def checked(user: User, *arguments: Any, **options: Any) -> Any:
            if user.role not in roles:
                raise NotAllowed(f"Only a lead can do that, and you are a {user.role} here.")
            return service(user, *arguments, **options)

        vars(checked)["roles"] = roles
        return cast(Service, checked)

    return guard


for_leads, for_reviewers = _for(Role.LEAD), _for(Role.LEAD, Role.REVIEWER)
