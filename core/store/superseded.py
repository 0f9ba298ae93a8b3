"""Clearing away the results of scans, rankings, trainings and maps that nothing will read again.

Trained models, their maps and experiments' trials are the user's to remove.
"""

from collections.abc import Hashable, Iterator

from relook.core.choices import Depth
from relook.core.store import datasets, locks, removal, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run, Status

KINDS = (*runs.SCORING, Kind.MAP)
STATES = 3  # the last sets of batches that were scanned, for an undo or a redo to go back to
LISTED = 50  # cleared runs, which keep their settings and metrics


def clear(dataset: Dataset, job_id: int) -> None:
    """As a job ends."""
    workspace = dataset.workspace
    # Marked first, so that readers never find a part of one. The next job ends what a kill left.
    with locks.holding(workspace, locks.SIGNALS):
        for run in _superseded(dataset, job_id):
            runs.mark_cleared(workspace, run)
    cleared = [run for run in runs.of_dataset(dataset) if run.is_cleared]
    for run_id in results.with_frames(workspace, [run.id for run in cleared]):
        results.discard(workspace, run_id)
    if oldest := cleared[:-LISTED]:
        removal.delete_runs(workspace, oldest)


def _superseded(dataset: Dataset, job_id: int) -> list[Run]:
    """What was on show when this job or any running one began may still have readers."""
    history = runs.of_dataset(dataset)
    jobs = {job_id, *(run.job_id for run in history if run.status == Status.RUNNING)}
    starts = (run.started_at for run in history if run.job_id in jobs and run.started_at)
    began = min(starts, default=0)
    done = (run for run in history if run.kind in KINDS and run.has_results)
    earlier = [run for run in done if (run.finished_at or 0) < began]
    needed = _needed(dataset, sorted(earlier, key=lambda run: run.finished_at or 0))
    return [run for run in earlier if run.id not in needed]


def _needed(dataset: Dataset, oldest_first: list[Run]) -> set[int]:
    """The last run for each use, as the dataset is now and as it lately was."""
    scanned = dict.fromkeys(run.batches for run in reversed(oldest_first))
    uses = [(run, list(_uses(dataset, run))) for run in oldest_first]
    needed: set[int] = set()
    for batches in {datasets.revision(dataset).batches, *list(scanned)[:STATES]}:
        last = {use: run.id for run, own in uses if {*run.batches} <= {*batches} for use in own}
        needed.update(last.values())
    return needed


def _uses(dataset: Dataset, run: Run) -> Iterator[Hashable]:
    """Readers and later runs ask for the last run that has one of these."""
    if run.kind == Kind.MAP:
        yield run.kind
        return
    for place, question in enumerate((run.provenance or {}).get("questions", [None])):
        yield question, "queues"
        if run.kind in runs.FITTING:
            yield question, run.kind  # for the marked words
        if run.settings.get("depth") == Depth.FULL:
            yield question, Depth.FULL  # later runs go on reading implications as it did
        signals = results.of_run(dataset.workspace, run.id, runs.prefix_at(place)).read("signals")
        yield from ((question, row.name, *row.labels) for row in signals.itertuples())
