"""Adding second opinions, listing them, and comparing one with the labels."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from relook.core.batches.imports import fingerprints
from relook.core.dataset.opinion import Opinion, Subject
from relook.core.experiments.job_settings import ranking_steps, unweighed
from relook.core.importing.files import File, Source
from relook.core.importing.report import Report
from relook.core.opinions import comparing, listing, reading
from relook.core.services.users import User, as_is, for_leads, for_reviewers
from relook.core.store import datasets, opinions, runs
from relook.core.store.datasets import Dataset

table = for_reviewers(as_is(listing.table))


@for_leads
def preview(user: User, dataset: Dataset, given: Sequence[Source]) -> Report:
    """How the files would be read. Nothing is stored."""
    return reading.read(dataset, given)[2]


@for_leads
def add(
    user: User,
    dataset: Dataset,
    given: Sequence[Source],
    name: str,
    saw_labels: bool,
    encoding: str | None = None,
) -> Report:
    """As a batch. `plan_ranking` then brings it into the queues."""
    datasets.checked_name(name, "An opinion's")
    subject, rows, report = reading.read(dataset, given, encoding)
    files = [
        one.name if isinstance(one, File) else Path(one).name
        for one in given
        if isinstance(one, File | str | Path)
    ]
    saw_labels = bool(saw_labels) and subject == Subject.LABELS  # an implication has no label
    opinion, report.second_opinion = Opinion(name, subject, rows, saw_labels), name
    if not opinions.add(dataset, opinion, user.name, asdict(report), files, fingerprints(given)):
        report.remarks.append(f"“{name}” said just this before, so nothing was stored.")
    return report


@for_reviewers
def are_weighed(user: User, dataset: Dataset) -> bool:
    """Whether the queues on show have met today's opinions, and no others."""
    return not unweighed(dataset)


@for_leads
def plan_ranking(user: User, dataset: Dataset) -> int | None:
    """None where there is nothing to do: no scan yet, no change, or a waiting job that will."""
    waiting = [run for run in runs.of_dataset(dataset) if run.status == runs.Status.QUEUED]
    if are_weighed(user, dataset) or any(run.kind == runs.Kind.RANK for run in waiting):
        return None
    return runs.create_job(user.workspace, dataset.id, ranking_steps(dataset))


@for_leads
def compare(user: User, dataset: Dataset, name: str | None = None) -> comparing.Comparison:
    """Where an opinion differs from the labels, which is likelier at fault, and its test score."""
    return comparing.compare(dataset, listing.on_labels(dataset, name))
