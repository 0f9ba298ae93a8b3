"""Scans, training, experiments and their jobs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, as_texts, as_user, ask, find, find_all, user
from relook.core.contrastive.settings import MODEL_SETTINGS
from relook.core.encoders.models import portable
from relook.core.experiments.design import Design
from relook.core.importing.files import Source
from relook.core.services import experiments, jobs, open_workspace
from relook.core.services.importing import read_posts
from relook.core.signals.verdicts import verdicts
from relook.jobs import supervisor, trained
from relook.jobs.supervisor import Watcher, unwatched

experiment = as_user(experiments.results)
list_experiments = as_user(experiments.overview)
delete_experiment = as_user(experiments.delete)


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
    job_id = jobs.plan_scan(user(), find(dataset), depth, encoder and portable(encoder), seed)
    return start(job_id, background, watch)


def train(
    dataset: str,
    method: str = "sharedcon",
    *,
    question: str | None = None,
    borrow: str | Sequence[str] = (),
    background: bool = False,
    watch: Watcher | None = None,
    **settings: Any,
) -> int:
    """Fine-tune a model, re-rank the queues with it and map its space. Returns the job's id.

    `settings` are recipe, encoder, epochs, batch_size, learning_rate, temperature, ce_weight,
    clusters, anchor, sentence_encoder, paraphrases and seed.
    """
    settings |= {name: portable(settings[name]) for name in MODEL_SETTINGS if settings.get(name)}
    job_id = jobs.plan_training(
        user(), ask(dataset, question), method, find_all(borrow), **settings
    )
    return start(job_id, background, watch)


def predict(
    dataset: str,
    source: Source | Sequence[Source],
    *,
    run: int | None = None,
    question: str | None = None,
    text: str | None = None,
    id: str | None = None,
    context: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Score the posts of files or data frames with the dataset's trained model. Stores nothing."""
    stored = ask(dataset, question).one_part()
    model = trained.model_run(stored, run)
    posts = read_posts(
        user(), as_list(source), {"text": text, "id": id, "context": context}, encoding
    )
    chances = trained.predict(stored, model, posts)
    chosen = verdicts(chances.to_numpy(), stored.question.values(list(chances)))
    best = {
        "predicted": chances.columns[chosen],
        "confidence": chances.to_numpy()[chances.index, chosen],
    }
    return posts[["id", "text"]].assign(**best).join(chances.add_prefix("chance_of_"))


def save_model(
    dataset: str, folder: str | Path, *, run: int | None = None, question: str | None = None
) -> None:
    """Copy the dataset's trained model to a new folder, for use with plain transformers."""
    trained.save(ask(dataset, question).one_part(), run, Path(folder))


def run_experiment(
    name: str,
    datasets: str | Sequence[str],
    method: str | Sequence[str] = ("ce", "sharedcon"),
    *,
    question: str | None = None,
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
        [ask(one, question).one_part() for one in dict.fromkeys(as_list(datasets))],
        as_list(method),
        {setting: as_list(values) for setting, values in settings.items() if values is not None},
        find_all(test_on),
        find_all(borrow),
        as_texts(mapping),
        search,
    )
    job_ids = experiments.plan(user(), design)
    if background:
        jobs.start(user(), *job_ids)
    else:
        supervisor.run_all(open_workspace(), job_ids, watch or unwatched)
    return job_ids


def runs(dataset: str) -> pd.DataFrame:
    """Every run with its job, status, settings, provenance, metrics and device, oldest first."""
    columns = ["id", "job_id", "kind", "status", "stage", "progress", "seconds_left", "error"]
    columns += ["started_at", "finished_at", "worker", "settings", "provenance", "metrics"]
    rows = [vars(run) | {"device": run.device} for run in jobs.history(user(), find(dataset))]
    table = pd.DataFrame(rows, columns=[*columns, "device"])
    return table.astype({"progress": float, "seconds_left": float})


def cancel(job_id: int) -> None:
    """Stop a job. What its finished runs have published stays."""
    jobs.cancel(user(), job_id)


def start(job_id: int, background: bool, watch: Watcher | None) -> int:
    if background:
        jobs.start(user(), job_id)
    else:
        supervisor.run_and_wait(open_workspace(), job_id, watch or unwatched)
    return job_id
