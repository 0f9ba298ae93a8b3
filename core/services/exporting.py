"""Taking a dataset's tables out, and saving what a user takes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from relook.core.choices import Export, choose
from relook.core.exporting import outputs, tables
from relook.core.services.users import User, for_leads
from relook.core.store.datasets import Dataset


@for_leads
def table(
    user: User, dataset: Dataset, what: str, post_ids: pd.Index | None = None
) -> pd.DataFrame:
    return tables.exported(dataset, choose(Export, what), post_ids)


@for_leads
def check_path(user: User, path: Path, inputs: Sequence[Path]) -> None:
    outputs.check(user.workspace, path, inputs)


@for_leads
def save(user: User, content: bytes, path: Path) -> None:
    outputs.save(user.workspace, content, path)
