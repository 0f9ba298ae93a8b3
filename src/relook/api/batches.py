"""Batches: the imports and rounds' answers that a dataset is made of."""

from relook.api.arguments import by_name, find, user
from relook.core.services import batches as services

batches = by_name(services.list_batches)


def undo_batch(dataset: str, batch: int) -> str:
    """Leave the dataset as if this batch had never come. Returns what that did, in words."""
    return services.set_undone(user(), find(dataset), batch, True)


def redo_batch(dataset: str, batch: int) -> str:
    """Bring an undone batch back, in its old place among the others."""
    return services.set_undone(user(), find(dataset), batch, False)
