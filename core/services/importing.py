"""Importing, and saying beforehand what an import would do."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import asdict

import pandas as pd

from relook.core.answering import counting
from relook.core.batches.imports import PlannedImport, fingerprints
from relook.core.choices import BatchKind
from relook.core.dataset.corpus import Existing
from relook.core.importing import remembering
from relook.core.importing.assemble import assemble
from relook.core.importing.files import Source
from relook.core.importing.opening import Opened, open_sources
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.services.users import User, for_leads
from relook.core.store import datasets, importing, locks, sources
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset


@for_leads
def import_sources(
    user: User,
    given: Sequence[Source],
    name: str,
    options: Options,
    stage: Callable[[str], object] = lambda _: None,
    indexed: bool = False,
) -> tuple[Dataset, Report]:
    """Add one batch to the dataset of this name, which is made if need be.

    If `indexed` it takes longer, and the first page after it need not read the whole dataset.
    """
    # Looked up first, so that the batch follows a dataset that is renamed meanwhile.
    dataset = _named(user, name)
    stage("Reading files")
    opened = open_files(user, given, name, options)
    stage("Matching posts and votes")
    if dataset:
        counting.count_all(dataset)  # they were given first, which bears on what a tie keeps
    with locks.holding(user.workspace, locks.BATCHES):
        dataset = dataset or _named(user, name)
        planned = PlannedImport.of(dataset, opened, options)
        if refusal := planned.report.refusal:
            raise refusal
        stage("Storing")
        if dataset and planned.same_batch:
            sources.add(user.workspace, planned.same_batch.id, fingerprints(given))
            return dataset, planned.report
        report = asdict(planned.report)
        about = planned.digest, user.name, report.pop("reading"), report, fingerprints(given)
        rows = planned.corpus, planned.on_known, planned.known
        batch = Batch(BatchKind.IMPORT, *about)
        added = importing.add_corpus(user.workspace, dataset or name, batch, *rows, indexed)
        return added, planned.report


@for_leads
def open_files(user: User, given: Sequence[Source], name: str, options: Options) -> list[Opened]:
    earlier = importing.readings(dataset) if (dataset := _named(user, name)) else []
    # Millions of new rows would set off one fruitless garbage collection after another.
    gc.disable()
    try:
        return open_sources(given, options, *(Options(**one["options"]) for one in earlier))
    finally:
        gc.enable()


@for_leads
def remembered_options(user: User, opened: list[Opened], name: str, options: Options) -> Options:
    if not (dataset := _named(user, name)):
        return options
    known = Existing(questions=datasets.answered(dataset), readings=importing.readings(dataset))
    return remembering.remembered(options, opened, known)


@for_leads
def preview(user: User, opened: list[Opened], name: str, options: Options) -> Report:
    """What importing would do. Nothing is stored."""
    return PlannedImport.of(_named(user, name), opened, options).report


@for_leads
def read_posts(
    user: User, given: Sequence[Source], columns: dict[str, str | None], encoding: str | None = None
) -> pd.DataFrame:
    """Each post's id, text and context, read as an import would, but without votes."""
    options = Options(
        {"label": "none"} | {role: name for role, name in columns.items() if name},
        encoding=encoding,
    )
    corpus, _ = assemble(open_sources(given, options), options, Existing())
    posts = corpus.posts[["key", "text", "context"]]
    return posts.rename(columns={"key": "id"}).reset_index(drop=True)


def _named(user: User, name: str) -> Dataset | None:
    datasets.checked_name(name)
    return next((one for one in datasets.all_datasets(user.workspace) if one.name == name), None)
