"""For the Import page, until it calls the service itself."""

from typing import Any

from relook.core.services import Workspace, jobs
from relook.core.services.users import User


def plan_import(workspace: Workspace, *arguments: Any) -> int:
    return jobs.plan_import(User(workspace, ""), *arguments)
