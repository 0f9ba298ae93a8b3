"""Taking a dataset's tables out, and saving what a user takes."""

import pandas as pd

from relook.core.answering import counting
from relook.core.choices import Export, choose
from relook.core.exporting import outputs, tables
from relook.core.services.users import User, for_leads, in_workspace
from relook.core.store.datasets import Dataset

check_path = for_leads(in_workspace(outputs.check))
save = for_leads(in_workspace(outputs.save))


@for_leads
def table(
    user: User, dataset: Dataset, what: str, post_ids: pd.Index | None = None
) -> pd.DataFrame:
    if post_ids is None:  # and so no mere preview
        counting.count_all(dataset)
    return tables.exported(dataset, choose(Export, what), post_ids)
