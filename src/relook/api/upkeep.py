"""Backups, and clearing away old runs."""

from relook.api.arguments import as_user, find, user
from relook.core.services import open_workspace, upkeep
from relook.jobs import supervisor

backup = as_user(upkeep.backup)
restore = as_user(upkeep.restore)


def prune(dataset: str | None = None, *, keep: int = 1) -> int:
    """Remove old runs and their models, from one dataset or all. Returns how many runs went.

    The last `keep` of each kind, depth and method stay. Decisions and experiments are untouched.
    """
    removed = upkeep.prune(user(), None if dataset is None else find(dataset), keep)
    supervisor.clear_up_abandoned(open_workspace())
    return removed
