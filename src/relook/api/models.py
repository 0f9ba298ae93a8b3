"""Scans, training, experiments and their jobs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, as_texts, find, find_all, user
from relook.core.contrastive.settings import MODEL_SETTINGS
from relook.core.encoders.models import portable
from relook.core.errors import RelookError
from relook.core.experiments import trials
from relook.core.experiments.results import Experiment
from relook.core.importing.files import Source
from relook.core.services.importing import read_posts
from relook.core.store import cancelling, removal
from relook.core.store import runs as run_store
from relook.core.store.datasets import Dataset
from relook.core.store.job_queue import enqueue
from relook.core.store.workspace import open_workspace
from relook.jobs import plans, supervisor, trained
from relook.jobs.experiments import Design, plan_experiment
from relook.jobs.supervisor import Watcher, unwatched


def scan(
    dataset: str,
    *,
    depth: str = "quick",
    encoder: str | None = None,
    seed: int = 0,
    background: bool = False,
    watch: Watcher | None = None,
) -> int:
    """Embed, cluster, rank the queues and lay out the map. Returns the job's id."""
    found = find(dataset)
    return _start(
        found, plans.plan_scan(found, depth, encoder and portable(encoder), seed), background, watch
    )


def train(
    dataset: str,
    method: str = "sharedcon",
    *,
    borrow: str | Sequence[str] = (),
    background: bool = False,
    watch: Watcher | None = None,
    **settings: Any,
) -> int:
    """Fine-tune a model, re-rank the queues with it and map its space. Returns the job's id.

    `settings` are recipe, encoder, epochs, batch_size, learning_rate, temperature, ce_weight,
    clusters, anchor, sentence_encoder, paraphrases and seed.
    """
    found = find(dataset)
    settings |= {name: portable(settings[name]) for name in MODEL_SETTINGS if settings.get(name)}
    job_id = plans.plan_training(found, method, find_all(borrow), **settings)
    return _start(found, job_id, background, watch)


def predict(
    dataset: str,
    source: Source | Sequence[Source],
    *,
    run: int | None = None,
    text: str | None = None,
    id: str | None = None,
    context: str | None = None,
) -> pd.DataFrame:
    """Score the posts of files or data frames with the dataset's trained model. Stores nothing."""
    found = find(dataset)
    model = trained.model_run(found, run)
    posts = read_posts(user(), as_list(source), {"text": text, "id": id, "context": context})
    chances = trained.predict(found, model, posts)
    best = {"predicted": chances.idxmax(axis=1), "confidence": chances.max(axis=1)}
    return posts[["id", "text"]].assign(**best).join(chances.add_prefix("chance_of_"))


def save_model(dataset: str, folder: str | Path, *, run: int | None = None) -> None:
    """Copy the dataset's trained model to a new folder, for use with plain transformers."""
    trained.save(find(dataset), run, Path(folder))


def run_experiment(
    name: str,
    datasets: str | Sequence[str],
    method: str | Sequence[str] = ("ce", "sharedcon"),
    *,
    test_on: str | Sequence[str] = (),
    borrow: str | Sequence[str] = (),
    mapping: Mapping[Any, Any] | None = None,
    search: int | None = None,
    background: bool = False,
    watch: Watcher | None = None,
    **settings: Any,
) -> list[int]:
    """Train each method on each dataset and score it on test posts. Returns the jobs' ids.

    `settings` are those of `train`, each as a value or a list. Every combination is tried, or
    Optuna picks `search` of them.
    """
    for model in MODEL_SETTINGS:
        if settings.get(model):
            settings[model] = [*map(portable, as_list(settings[model]))]
    design = Design(
        name,
        find_all(datasets),
        as_list(method),
        {setting: as_list(values) for setting, values in settings.items() if values is not None},
        find_all(test_on),
        find_all(borrow),
        as_texts(mapping),
        search,
    )
    workspace, jobs = open_workspace(), plan_experiment(design)
    if background:
        enqueue(workspace, *jobs)
    else:
        supervisor.run_all(workspace, jobs, watch or unwatched)
    return jobs


def experiment(name: str) -> Experiment:
    """Its results so far: scores, classes, matrix, confusion, losses, trials and compare."""
    return Experiment(open_workspace(), name)


def list_experiments() -> pd.DataFrame:
    return trials.overview(open_workspace())


def delete_experiment(name: str, *, unfinished: bool = False) -> None:
    """Remove its trials and models, or only the trials that failed or were cancelled."""
    removal.delete_experiment(experiment(name).workspace, name, unfinished)


def runs(dataset: str) -> pd.DataFrame:
    """Every run with its job, status, settings, provenance, metrics and device, oldest first."""
    columns = ["id", "job_id", "kind", "status", "stage", "progress", "seconds_left", "error"]
    columns += ["started_at", "finished_at", "worker", "settings", "provenance", "metrics"]
    rows = [vars(run) | {"device": run.device} for run in run_store.of_dataset(find(dataset))]
    table = pd.DataFrame(rows, columns=[*columns, "device"])
    return table.astype({"progress": float, "seconds_left": float})


def cancel(job_id: int) -> None:
    """Stop a job. What its finished runs have published stays."""
    workspace = open_workspace()
    if not any(run.status in run_store.UNFINISHED for run in run_store.of_job(workspace, job_id)):
        raise RelookError(f"Job {job_id} is neither waiting nor running. See `relook runs`.")
    cancelling.cancel(workspace, job_id)


def _start(dataset: Dataset, job_id: int, background: bool, watch: Watcher | None) -> int:
    if background:
        enqueue(dataset.workspace, job_id)
    else:
        supervisor.run_and_wait(dataset.workspace, job_id, watch or unwatched)
    return job_id
