"""Planning, starting, listing and cancelling jobs. A planned job waits until it is started."""

import shutil
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from relook.core.choices import Depth, Method, RecipeName, choose
from relook.core.contrastive.settings import check_effect, checked
from relook.core.errors import Cure, RelookError
from relook.core.experiments.job_settings import Steps, check_material, scan_steps
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.services.users import User, as_is, for_leads, for_reviewers, in_workspace
from relook.core.store import cancelling, datasets, job_queue, locks, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind

history = for_reviewers(as_is(runs.of_dataset))
finished = for_reviewers(as_is(runs.finished))
of_job = for_leads(in_workspace(runs.of_job))
of_kind = for_leads(in_workspace(runs.of_kind))
start = for_leads(in_workspace(job_queue.enqueue))  # leaves planned jobs to the workers


@for_leads
def plan_import(user: User, files: Sequence[File], name: str, options: Options) -> int:
    """Put uploaded files aside, to be imported and then scanned."""
    workspace = user.workspace
    dataset = next((d for d in datasets.all_datasets(workspace) if d.name == name), None)
    settings: dict[str, Any] = {
        "dataset": datasets.checked_name(name),
        "author": user.name,
        "options": asdict(options),
        "files": [file.name for file in files],
        "upload": uuid.uuid4().hex,
    }
    folder = workspace.upload_folder(settings["upload"])
    steps = [(Kind.INTAKE, settings), *scan_steps(dataset, then_full=True)]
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


@for_leads
def plan_scan(
    user: User,
    dataset: Dataset,
    depth: str = Depth.QUICK,
    encoder: str | None = None,
    seed: int = 0,
    then_full: bool = False,
) -> int:
    steps = scan_steps(dataset, depth, encoder, seed, then_full)
    return runs.create_job(user.workspace, dataset.id, steps)


@for_leads
def plan_training(
    user: User,
    dataset: Dataset,
    method: str = Method.SHAREDCON,
    borrow: Sequence[Dataset] = (),
    then_full: bool = False,
    **chosen: Any,
) -> int:
    """Cross-fitted models for the queues, then one more for the trained map.

    Each option of a question with several answers gets its own.
    """
    settings: dict[str, Any] = {
        name: checked(name, value) for name, value in chosen.items() if value is not None
    }
    for name in settings:
        check_effect(name, [choose(Method, method)])
    check_material(dataset.each_option()[0], [method], borrow, [settings.get("paraphrases")])
    # Spelled out, so that every front door finds the same checkpoints.
    settings.setdefault("recipe", RecipeName.DEFAULT)
    settings.setdefault("seed", 0)
    settings |= {"method": choose(Method, method), "borrow": [other.id for other in borrow]}
    steps: Steps = [
        (kind, settings | one.setting)
        for one in dataset.each_option()
        for kind in (Kind.TRAIN, Kind.MODEL)
    ]
    scanned = runs.latest(dataset, Kind.MAP) or any(
        run.kind == Kind.MAP and run.status in runs.UNFINISHED for run in runs.of_dataset(dataset)
    )
    scan = [] if scanned else scan_steps(dataset, seed=settings["seed"], then_full=then_full)
    return runs.create_job(user.workspace, dataset.id, scan + steps)


@for_leads
def plan_again(user: User, job_id: int) -> int:
    """A new job of the runs that this one left undone. Training finds its checkpoints."""
    left = [run for run in runs.of_job(user.workspace, job_id) if run.status != runs.Status.DONE]
    if not left or left[0].status in runs.UNFINISHED or left[0].kind == Kind.INTAKE:
        raise RelookError(f"Job {job_id} is not a scan, a training or a trial that stopped early.")
    stopped = left[0]
    for run in runs.of_kind(user.workspace, Kind(stopped.kind)):
        is_twin = (run.dataset_id, run.settings) == (stopped.dataset_id, stopped.settings)
        if is_twin and run.id > stopped.id and run.status in (*runs.UNFINISHED, runs.Status.DONE):
            raise RelookError(f"Job {job_id} has been started again already, as job {run.job_id}.")
    steps = [(Kind(run.kind), run.settings) for run in left]
    return runs.create_job(user.workspace, stopped.dataset_id, steps)


@for_leads
def cancel(user: User, *job_ids: int) -> None:
    """Stop jobs. What their finished runs have published stays."""
    named = [run for job_id in job_ids for run in runs.of_job(user.workspace, job_id)]
    if not any(run.status in runs.UNFINISHED for run in named):
        cure = Cure("See which are", command="runs")
        raise RelookError(f"Job {job_ids[0]} is neither waiting nor running.", cure)
    cancelling.cancel_all(user.workspace, list(job_ids))
