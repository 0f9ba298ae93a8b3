"""What scans, training and trials take from their dataset before a job is made of them."""

from collections.abc import Sequence
from typing import Any

from relook.core.choices import Depth, Method, choose
from relook.core.contrastive.settings import checked
from relook.core.errors import RelookError
from relook.core.store import datasets, opinions, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind

Steps = list[tuple[Kind, dict[str, Any]]]


def check_material(
    dataset: Dataset,
    methods: Sequence[str],
    borrow: Sequence[Dataset],
    paraphrases: Sequence[str | None],
) -> None:
    """Refuse now what a job would only find lacking later."""
    if len(datasets.labels(dataset)) < 2:
        raise RelookError("Training needs votes for at least two labels. Import more first.")
    if borrow and Method.INFONCE not in methods:
        raise RelookError("Only the infonce method borrows neighbours from other datasets.")
    for other in borrow:
        if datasets.load(other).counts.sum(axis=1).max() < 2:
            raise RelookError(f"{other.name!r} has no post with several votes to borrow.")
    columns = list(filter(None, paraphrases))
    if columns or Method.IMPCON in methods:
        snapshot = datasets.load(dataset)
        for column in columns:
            snapshot.metadata_column(column)
        if Method.IMPCON in methods and snapshot.live_implications.empty:
            raise RelookError(
                f"ImpCon needs implications, and {dataset.name!r} has none. "
                "Import some, or use augcon."
            )


def chosen_encoder(dataset: Dataset | None) -> str:
    """The one that the user last scanned with, if any. Later runs go on using it."""
    scan = dataset and runs.latest(dataset.first, Kind.SCAN)
    return scan.settings["encoder"] if scan else ""


def unweighed(dataset: Dataset) -> list[Dataset]:
    """The questions whose queues have not met today's second opinions, or have met others."""
    shown = ((one, runs.scoring_run(one)) for one in dataset.each_part())
    return [one for one, run in shown if run and run.opinions != opinions.live(one)]


def ranking_steps(dataset: Dataset) -> Steps:
    """Weigh the second opinions anew. It needs a scan's signals, so new posts or votes get one."""
    last = runs.scoring_run(dataset)
    if not last or last.batches != datasets.revision(dataset).batches:
        return scan_steps(dataset)
    return [(Kind.RANK, {"seed": last.settings["seed"]})]


def scan_steps(
    dataset: Dataset | None,
    depth: str = Depth.QUICK,
    encoder: str | None = None,
    seed: int = 0,
    then_full: bool = False,
) -> Steps:
    """The queues first and then the map. With `then_full`, an idle worker adds a full scan."""
    settings = {
        "depth": choose(Depth, depth),
        "encoder": checked("encoder", encoder) if encoder else chosen_encoder(dataset),
        "seed": checked("seed", seed),
    }
    followed = {"then_full": True} if then_full and depth == Depth.QUICK else {}
    return [(Kind.SCAN, settings | followed), (Kind.MAP, settings)]
