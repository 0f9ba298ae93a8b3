"""Batches: the imports and rounds' answers that a dataset is made of."""

import pandas as pd

from relook.api.arguments import find, user
from relook.core.services import batches as services


def batches(dataset: str) -> pd.DataFrame:
    """One row a batch, oldest first, with how it was read and what it did."""
    return services.list_batches(user(), find(dataset))


def undo_batch(dataset: str, batch: int) -> str:
    """Leave the dataset as if this batch had never come. Returns what that took back, in words."""
    return services.set_undone(user(), find(dataset), batch, True)


def redo_batch(dataset: str, batch: int) -> str:
    """Bring an undone batch back, in its old place among the others."""
    return services.set_undone(user(), find(dataset), batch, False)
