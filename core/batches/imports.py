"""An import that is worked out against its dataset, but not yet stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from relook.core.batches import repeats
from relook.core.dataset.changes import Changes
from relook.core.dataset.corpus import Additions, Corpus, Existing, found_in
from relook.core.dataset.record import Record
from relook.core.dataset.votes import in_force
from relook.core.importing.assemble import assemble
from relook.core.importing.files import File, Source
from relook.core.importing.opening import Opened
from relook.core.importing.options import Options
from relook.core.importing.refusals import refuse_unclear_tallies
from relook.core.importing.report import Report
from relook.core.store import batches, datasets, importing, sources
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset

SUSPECT_IDS = "Most of the new posts have a text that the dataset has, so check the column of ids."


@dataclass(frozen=True)
class PlannedImport:
    corpus: Corpus
    digest: str
    report: Report
    known: pd.Series  # the post_id for each of its keys that the dataset has
    on_known: Additions
    same_batch: Batch | None = None

    @classmethod
    def of(cls, dataset: Dataset | None, opened: list[Opened], options: Options) -> PlannedImport:
        existing = importing.existing(dataset) if dataset else Existing()
        corpus, report = assemble(opened, options, existing)
        ids, digest = existing.post_ids, corpus.digest()
        known = ids[found_in(ids.index, corpus.posts.key)]
        changes, rows = Changes(), corpus.on_posts(known, options.adds_votes)
        if dataset and len(known):
            # Without this, an older file would take back its annotators' later votes.
            same = _same_batch(dataset, digest, options, known)
            if same and len(known) == len(corpus.posts):
                return cls(corpus, digest, report, known, rows, same)
            # Reading every post is quicker than naming many.
            post_ids = known if 4 * len(known) < len(ids) else None
            stored = {one.name: one for one in dataset.questions}
            asked = [stored.get(one.name, one) for one in corpus.questions] or dataset.questions[:1]
            records = [datasets.record(dataset.about(one), post_ids) for one in asked]
            changes = _changes(records, rows := repeats.marked(rows, records), options)
        posts, votes, implications = (
            rows[~found_in(rows.key, known.index)]
            for rows in (corpus.posts, corpus.votes, corpus.implications)
        )
        changes.new_posts = len(posts)
        changes.new_votes += len(votes)
        changes.new_implications += len(implications)
        changes.known_texts = int(found_in(posts.text, existing.texts).sum())
        if 2 * changes.known_texts > len(posts):
            report.remarks.append(SUSPECT_IDS)
        changes.list_new_names(existing.questions, corpus.answered)
        return cls(corpus, digest, replace(report, **vars(changes)), known, rows)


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


def _changes(records: list[Record], rows: Additions, options: Options) -> Changes:
    news = Additions(*(table[table.repeats == 0] for table in rows))
    post_ids = pd.concat([table.post_id for table in news])

    def states(record: Record) -> tuple[Record, Record]:
        own = news._replace(votes=news.votes[news.votes.question == record.question.name])
        if not options.unnamed_votes:
            refuse_unclear_tallies(in_force(record.votes), own.votes, record.posts.key)
        return record, record.plus_import(own)

    return Changes.between(states(record.only(post_ids)) for record in records)
