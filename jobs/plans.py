"""Creating jobs. This module imports no pipeline, so the dashboard never loads torch."""

import shutil
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from relook.core.choices import Depth, Method, RecipeName, choose
from relook.core.contrastive.settings import check_effect, checked
from relook.core.errors import RelookError
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.store import datasets, locks, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind
from relook.core.store.workspace import Workspace

Steps = list[tuple[Kind, dict[str, Any]]]


def plan_import(workspace: Workspace, files: Sequence[File], name: str, options: Options) -> int:
    """Put uploaded files aside, to be imported and then scanned."""
    dataset = next((d for d in datasets.all_datasets(workspace) if d.name == name), None)
    settings: dict[str, Any] = {
        "dataset": datasets.checked_name(name),
        "options": asdict(options),
        "files": [file.name for file in files],
        "upload": uuid.uuid4().hex,
    }
    folder = workspace.upload_folder(settings["upload"])
    steps = [(Kind.INTAKE, settings), *_scan_steps(dataset, Depth.QUICK, None, 0)]
    with locks.holding(workspace, locks.UPLOADS):
        folder.mkdir(parents=True)
        try:
            # Saved by number, so that a file's name never becomes a path.
            for number, file in enumerate(files):
                (folder / str(number)).write_bytes(file.content)
            return runs.create_job(workspace, None, steps)
        except BaseException:
            shutil.rmtree(folder)
            raise


def plan_scan(
    dataset: Dataset, depth: str = Depth.QUICK, encoder: str | None = None, seed: int = 0
) -> int:
    """The queues first and then the map, because UMAP is slow to start."""
    return runs.create_job(
        dataset.workspace, dataset.id, _scan_steps(dataset, depth, encoder, seed)
    )


def plan_training(
    dataset: Dataset, method: str = Method.SHAREDCON, borrow: Sequence[Dataset] = (), **chosen: Any
) -> int:
    """Cross-fitted models for the queues, then one more for the trained map."""
    settings: dict[str, Any] = {
        name: checked(name, value) for name, value in chosen.items() if value is not None
    }
    for name in settings:
        check_effect(name, [choose(Method, method)])
    check_material(dataset, [method], borrow, [settings.get("paraphrases")])
    # Spelled out, so that every front door finds the same checkpoints.
    settings.setdefault("recipe", RecipeName.DEFAULT)
    settings.setdefault("seed", 0)
    settings |= {"method": choose(Method, method), "borrow": [other.id for other in borrow]}
    steps: Steps = [(Kind.TRAIN, settings), (Kind.MODEL, settings)]
    scanned = any(
        run.kind == Kind.MAP and run.status in (*runs.UNFINISHED, runs.Status.DONE)
        for run in runs.of_dataset(dataset)
    )
    scan = [] if scanned else _scan_steps(dataset, Depth.QUICK, None, settings["seed"])
    return runs.create_job(dataset.workspace, dataset.id, scan + steps)


def plan_again(workspace: Workspace, job_id: int) -> int:
    """A new job of the runs that this one left undone. Training finds its checkpoints."""
    left = [run for run in runs.of_job(workspace, job_id) if run.status != runs.Status.DONE]
    if not left or left[0].status in runs.UNFINISHED or left[0].kind == Kind.INTAKE:
        raise RelookError(f"Job {job_id} is not a scan, a training or a trial that stopped early.")
    steps = [(Kind(run.kind), run.settings) for run in left]
    return runs.create_job(workspace, left[0].dataset_id, steps)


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
    scan = dataset and runs.latest(dataset, Kind.SCAN)
    return scan.settings["encoder"] if scan else ""


def _scan_steps(dataset: Dataset | None, depth: str, encoder: str | None, seed: int) -> Steps:
    settings = {
        "depth": choose(Depth, depth),
        "encoder": checked("encoder", encoder) if encoder else chosen_encoder(dataset),
        "seed": checked("seed", seed),
    }
    return [(Kind.SCAN, settings), (Kind.MAP, settings)]
