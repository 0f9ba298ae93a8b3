"""Batches: the imports, rounds' answers and second opinions that a dataset is made of."""

from relook.api.arguments import by_name, find, user
from relook.api.opinions import rank_again
from relook.core.choices import BatchKind
from relook.core.services import batches as services

batches = by_name(services.list_batches)


def undo_batch(dataset: str, batch: int) -> str:
    """Leave the dataset as if this batch had never come. Returns what that did, in words."""
    return _set_undone(dataset, batch, True)


def redo_batch(dataset: str, batch: int) -> str:
    """Bring an undone batch back, in its old place among the others."""
    return _set_undone(dataset, batch, False)


def _set_undone(dataset: str, batch: int, undone: bool) -> str:
    effects = services.set_undone(user(), find(dataset), batch, undone)
    if batches(dataset).kind[batch - 1] == BatchKind.OPINION:
        rank_again(dataset)
    return effects
