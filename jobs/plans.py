"""Creating jobs. This module imports no pipeline, so the dashboard never loads torch."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from relook.core.choices import Depth, Method, choose
from relook.core.errors import RelookError
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.models import SMALL_ENCODER
from relook.core.store import datasets, runs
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
    folder.mkdir(parents=True)
    # Saved by number, so that a file's name never becomes a path.
    for number, file in enumerate(files):
        (folder / str(number)).write_bytes(file.content)
    steps = [(Kind.INTAKE, settings), *_scan_steps(dataset, Depth.QUICK, None, 0)]
    return runs.create_job(workspace, None, steps)


def plan_scan(
    dataset: Dataset, depth: str = Depth.QUICK, encoder: str | None = None, seed: int = 0
) -> int:
    """The queues first and then the map, because UMAP is slow to start."""
    return runs.create_job(
        dataset.workspace, dataset.id, _scan_steps(dataset, depth, encoder, seed)
    )


def plan_training(
    dataset: Dataset,
    method: str = Method.SHAREDCON,
    encoder: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> int:
    """Cross-fitted models for the queues, then one more for the trained map."""
    if epochs is not None and epochs < 1:
        raise RelookError("Training needs at least one epoch.")
    with dataset.workspace.reading() as connection:
        if len(datasets.labels(connection, dataset.id)) < 2:
            raise RelookError("Training needs votes for at least two labels. Import more first.")
    settings = {
        "method": choose(Method, method),
        "encoder": _portable(encoder),
        "epochs": epochs,
        "seed": _checked_seed(seed),
    }
    steps: Steps = [(Kind.TRAIN, settings), (Kind.MODEL, settings)]
    scanned = any(
        run.kind == Kind.MAP and run.status in (*runs.UNFINISHED, runs.Status.DONE)
        for run in runs.of_dataset(dataset)
    )
    scan = [] if scanned else _scan_steps(dataset, Depth.QUICK, None, seed)
    return runs.create_job(dataset.workspace, dataset.id, scan + steps)


def sentence_encoder(dataset: Dataset | None) -> str:
    """The encoder of the dataset's last scan, which later runs go on using."""
    scan = dataset and runs.latest(dataset, Kind.SCAN)
    return scan.settings["encoder"] if scan else SMALL_ENCODER


def _scan_steps(dataset: Dataset | None, depth: str, encoder: str | None, seed: int) -> Steps:
    settings = {
        "depth": choose(Depth, depth),
        "encoder": _portable(encoder) or sentence_encoder(dataset),
        "seed": _checked_seed(seed),
    }
    return [(Kind.SCAN, settings), (Kind.MAP, settings)]


def _checked_seed(seed: int) -> int:
    if not 0 <= seed < 2**32:
        raise RelookError(f"The seed must lie between 0 and {2**32 - 1}.")
    return seed


def _portable(encoder: str | None) -> str | None:
    """A worker may run in another folder, so a path has to be absolute."""
    return str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder
