"""Listing a dataset's batches, and undoing and redoing them."""

import pandas as pd

from relook.core.batches import listing
from relook.core.errors import Cure, RelookError
from relook.core.importing.report import Report
from relook.core.services.users import User, as_is, for_leads
from relook.core.store import batches, locks
from relook.core.store.datasets import Dataset

marks = for_leads(as_is(batches.marks))


@for_leads
def list_batches(user: User, dataset: Dataset) -> pd.DataFrame:
    """One row a batch, oldest first, with how it was read and what it did."""
    return listing.table(batches.all_batches(dataset))


@for_leads
def reports(user: User, dataset: Dataset) -> list[Report]:
    return [Report.from_dict(batch.report) for batch in batches.all_batches(dataset)]


@for_leads
def consequences(user: User, dataset: Dataset, number: int) -> str:
    """What undoing the batch, or else redoing it, would do."""
    return listing.consequences(dataset, listing.numbered(dataset, number))


@for_leads
def set_undone(user: User, dataset: Dataset, number: int, undone: bool) -> str:
    """Undo the batch or redo it, and say what that did."""
    with locks.holding(user.workspace, locks.BATCHES):
        batch = listing.numbered(dataset, number)
        if batch.undone == undone:
            raise RelookError(f"Batch {number} is {'already' if undone else 'not'} undone.")
        if batch.reading.get("replaced"):
            raise RelookError(
                f"A later batch holds the answers of batch {number}, less any that are set aside.",
                Cure("Take somebody back", command="round person"),
            )
        effects = listing.consequences(dataset, batch)
        batches.mark(dataset, batch, undone)
    return f"{'Undid' if undone else 'Redid'} batch {number}. {effects}"
