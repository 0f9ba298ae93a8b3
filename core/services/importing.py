"""An import from start to end, for the API and for the dashboard's import job."""

import gc
from collections.abc import Callable, Sequence

import pandas as pd

from relook.core.dataset.corpus import Existing
from relook.core.importing.assemble import assemble
from relook.core.importing.files import Source
from relook.core.importing.opening import open_sources
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.store import datasets, importing
from relook.core.store.sources import fingerprints
from relook.core.store.workspace import Workspace


def import_sources(
    workspace: Workspace,
    sources: Sequence[Source],
    name: str,
    options: Options,
    stage: Callable[[str], object] = lambda _: None,
) -> Report:
    datasets.checked_name(name)
    stage("Reading files")
    # Millions of new rows would set off one fruitless garbage collection after another.
    gc.disable()
    try:
        opened = open_sources(sources, options)
    finally:
        gc.enable()
    stage("Matching posts and votes")
    before = importing.existing(workspace, name)
    corpus, report = assemble(opened, options, before)
    stage("Storing")
    importing.add_corpus(workspace, name, corpus, before, report, fingerprints(sources))
    return report


def read_posts(sources: Sequence[Source], columns: dict[str, str | None]) -> pd.DataFrame:
    """Each post's id, text and context, read as an import would, but without votes."""
    options = Options({"label": "none"} | {role: name for role, name in columns.items() if name})
    corpus, _ = assemble(open_sources(sources, options), options, Existing())
    return (
        corpus.posts[["key", "text", "context"]]
        .rename(columns={"key": "id"})
        .reset_index(drop=True)
    )
