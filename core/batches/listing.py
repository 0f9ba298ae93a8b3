"""A dataset's batches as users see them."""

import pandas as pd

from relook.core.choices import BatchKind
from relook.core.dataset.changes import NOUNS, Changes
from relook.core.errors import RelookError, counted
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.store import batches, datasets, rounds, runs
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset

COUNTS = [*NOUNS, "known_texts"]
TO_EARLIER_SCAN = "takes the queues and the map back to an earlier scan"
TO_NO_SCAN = "sets aside the queues and the map, until the dataset is scanned again"


def table(every: list[Batch]) -> pd.DataFrame:
    def row(number: int, batch: Batch) -> dict[str, object]:
        return {
            "batch": number,
            "kind": batch.kind,
            "undone": int(batch.undone),
            "time": f"{pd.Timestamp(batch.created_at, unit='s'):%Y-%m-%dT%H:%M:%SZ}",
            "by": batch.author,
            "round": batch.round or None,
            "files": ", ".join(batch.reading.get("files", [])),
            "read_with": str(Options(**batch.reading.get("options", {}))),
            **{name: batch.report.get(name) for name in COUNTS},
            "report": str(Report.from_dict(batch.report)),
        }

    rows = pd.DataFrame(row(number, batch) for number, batch in enumerate(every, 1))
    return rows.astype(dict.fromkeys(["round", *COUNTS], "Int64"))


def numbered(dataset: Dataset, number: int) -> Batch:
    every = batches.all_batches(dataset)
    if not 1 <= number <= len(every):
        raise RelookError(f"{dataset.name!r} has no batch {number}. The latest is {len(every)}.")
    return every[number - 1]


def consequences(dataset: Dataset, batch: Batch) -> str:
    """What undoing the batch, or else redoing it, does to the dataset as it is today."""
    if batch.kind == BatchKind.OPINION:
        change = "brings back" if batch.undone else "takes away"
        return f"It {change} what this batch says, and ranks the queues again."
    live = set(datasets.revision(dataset).batches)
    states = sorted(live - {batch.id}), sorted(live | {batch.id})
    post_ids = batches.posts_affected(dataset, batch)
    asked = [datasets.answered(dataset, state) for state in states]
    records = [
        (datasets.record(one, post_ids, states[0]), datasets.record(one, post_ids, states[1]))
        for one in map(dataset.about, asked[1] or dataset.questions)
    ]
    changes, (without, whole) = Changes.between(records), records[0]
    changes.list_new_names(*asked)
    resting = len({n for old, new in records for n in {*new.decisions.id} - {*old.decisions.id}})
    decisions = counted(resting, "decision")
    if batch.undone:
        return f"It brings {changes.effects}" + f", and with them {decisions}" * bool(resting) + "."
    clauses = changes.undoing + [f"sets aside {decisions}"] * bool(resting)
    gone = whole.posts.index.difference(without.posts.index)
    for round_ in rounds.all_rounds(dataset):
        if sent := round_.items.index.isin(gone).sum():
            clauses.append(f"takes {counted(sent, 'post')} out of round {round_.number}")
    scans = runs.finished(dataset.first, *runs.SCORING)
    if scans and batch.id in scans[-1].batches:
        earlier = any(batch.id not in run.batches for run in scans)
        clauses.append(TO_EARLIER_SCAN if earlier else TO_NO_SCAN)
    return " ".join(f"It {clause}." for clause in clauses) or "It changes nothing."
