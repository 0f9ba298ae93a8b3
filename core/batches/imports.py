"""An import that is worked out against its dataset, but not yet stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from relook.core.dataset.changes import Changes
from relook.core.dataset.corpus import Corpus, Existing, found_in
from relook.core.dataset.snapshot import Snapshot
from relook.core.importing.assemble import assemble
from relook.core.importing.files import File, Source
from relook.core.importing.opening import Opened
from relook.core.importing.options import Options
from relook.core.importing.refusals import refuse_unclear_tallies
from relook.core.importing.report import Report
from relook.core.store import batches, datasets, importing, sources
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset


@dataclass(frozen=True)
class PlannedImport:
    corpus: Corpus
    digest: str
    report: Report
    known: pd.Series  # the post_id for each of its keys that the dataset has
    repeats: Batch | None = None

    @classmethod
    def of(cls, dataset: Dataset | None, opened: list[Opened], options: Options) -> "PlannedImport":
        existing = importing.existing(dataset) if dataset else Existing()
        corpus, report = assemble(opened, options, existing)
        ids, digest = existing.post_ids, corpus.digest()
        known = ids[found_in(ids.index, corpus.posts.key)]
        changes = Changes()
        if dataset and len(known):
            # Without this, an older file would take back its annotators' later votes.
            same = _same_batch(dataset, digest, options, known)
            if same and len(known) == len(corpus.posts):
                return cls(corpus, digest, report, known, same)
            changes = _on_known_posts(dataset, corpus, options, known, len(ids))
        posts, votes, implications = (
            rows[~found_in(rows.key, known.index)]
            for rows in (corpus.posts, corpus.votes, corpus.implications)
        )
        changes.new_posts = len(posts)
        changes.new_votes += len(votes)
        changes.new_implications += len(implications)
        changes.known_texts = int(found_in(posts.text, existing.texts).sum())
        changes.new_labels = [label for label in report.labels if label not in existing.labels]
        return cls(corpus, digest, replace(report, **vars(changes)), known)


def fingerprints(given: Sequence[Source]) -> list[sources.Fingerprint]:
    uploads = [sources.of_upload(one.content) for one in given if isinstance(one, File)]
    paths = [Path(one) for one in given if isinstance(one, str | Path)]
    return uploads + [sources.of_file(path) for path in paths if path.is_file()]


def _same_batch(dataset: Dataset, digest: str, options: Options, known: pd.Series) -> Batch | None:
    for batch in reversed(batches.all_batches(dataset)):
        if batch.digest == digest and not batch.undone:
            mode = batch.reading.get("options", {}).get("unnamed_votes")
            if options.unnamed_votes in (None, mode) and importing.had_posts(dataset, batch, known):
                return batch
    return None


def _on_known_posts(
    dataset: Dataset, corpus: Corpus, options: Options, known: pd.Series, all_posts: int
) -> Changes:
    # Reading every post is quicker than naming many.
    record = datasets.record(dataset, known if 4 * len(known) < all_posts else None)
    before = Snapshot.of(record)
    if not options.unnamed_votes:
        refuse_unclear_tallies(before.votes, corpus.on_posts(known, False)[1], before.posts.key)
    return Changes.between(before, Snapshot.of(record.plus_corpus(corpus, options.adds_votes)))
