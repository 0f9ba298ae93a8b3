"""The public Python API. It works on the workspace that RELOOK_HOME names."""

import getpass
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from relook.core import browsing, exporting, forecasts, review
from relook.core.choices import Export, Queue, choose
from relook.core.errors import RelookError, listed
from relook.core.experiments import trials
from relook.core.experiments.results import Experiment
from relook.core.forecasts import Forecast
from relook.core.importing.cells import as_text
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.intake import import_sources, read_posts
from relook.core.store import datasets, decisions, removal
from relook.core.store import runs as run_store
from relook.core.store.datasets import Dataset
from relook.core.store.workspace import open_workspace
from relook.core.summary import summarise
from relook.jobs import plans, supervisor, trained
from relook.jobs.experiments import Design, plan_experiment
from relook.jobs.queue import enqueue
from relook.jobs.supervisor import Watcher

SCORE_COLUMNS = [
    *("id", "text", "label", "tied", "votes", "status", "predicted", "confidence", "error_score"),
    *("disagreement_score", "likely_disagreement", "cluster", "is_anchor", "x", "y"),
]


def import_data(
    source: Source | Sequence[Source],
    dataset: str,
    *,
    mapping: Mapping[Any, Any] | None = None,
    several_labels: str | None = None,
    annotator_per_file: bool = False,
    sheets: Sequence[str] = (),
    watch: Callable[[str], object] = lambda _: None,
    **columns: str | Sequence[str] | None,
) -> Report:
    """Add files or data frames to a dataset, creating it if need be.

    `columns` names the column for a role, as in `text="post"` or `votes=["a", "b"]`.
    `mapping` renames labels. `watch` hears the name of each stage.
    """
    options = Options(
        {role: names for role, names in columns.items() if names is not None},
        _as_texts(mapping),
        several_labels,
        annotator_per_file,
        _listed(sheets),
    )
    return import_sources(open_workspace(), _listed(source), dataset, options, watch)


def list_datasets() -> pd.DataFrame:
    """Each dataset's name, posts and labels."""
    return datasets.overview(open_workspace())


def rename(dataset: str, new_name: str) -> None:
    datasets.rename(_find(dataset), new_name)


def delete(dataset: str) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    removal.delete(_find(dataset))


def info(dataset: str) -> dict[str, Any]:
    """Counts of posts, votes, annotators, implications, labels and decisions."""
    return summarise(datasets.load(_find(dataset)))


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
    found = _find(dataset)
    return _start(found, plans.plan_scan(found, depth, encoder, seed), background, watch)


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
    found = _find(dataset)
    job_id = plans.plan_training(found, method, _find_all(borrow), **settings)
    return _start(found, job_id, background, watch)


def predict(
    dataset: str,
    source: Source | Sequence[Source],
    *,
    run: int | None = None,
    text: str | None = None,
    id: str | None = None,
) -> pd.DataFrame:
    """Score the posts of files or data frames with the dataset's trained model. Stores nothing."""
    found = _find(dataset)
    trained.model_folder(found, run)
    posts = read_posts(_listed(source), {"text": text, "id": id})
    chances = trained.predict(found, run, posts.text.tolist())
    best = {"predicted": chances.idxmax(axis=1), "confidence": chances.max(axis=1)}
    return posts.assign(**best).join(chances.add_prefix("chance_of_"))


def save_model(dataset: str, folder: str | Path, *, run: int | None = None) -> None:
    """Copy the dataset's trained model to a new folder, for use with plain transformers."""
    trained.save(_find(dataset), run, Path(folder))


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
    design = Design(
        name,
        _find_all(datasets),
        _listed(method),
        {setting: _listed(values) for setting, values in settings.items() if values is not None},
        _find_all(test_on),
        _find_all(borrow),
        _as_texts(mapping),
        search,
    )
    workspace, jobs = open_workspace(), plan_experiment(design)
    if background:
        for job_id in jobs:
            enqueue(workspace, job_id)
    else:
        supervisor.run_all(workspace, jobs, watch or (lambda _: None))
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
    """Every run with its job, status, settings, provenance and metrics, oldest first."""
    columns = ["id", "job_id", "kind", "status", "stage", "progress", "seconds_left", "error"]
    columns += ["started_at", "finished_at", "settings", "provenance", "metrics"]
    table = pd.DataFrame(map(vars, run_store.of_dataset(_find(dataset))), columns=columns)
    return table.astype({"progress": float, "seconds_left": float})


def cancel(job_id: int) -> None:
    """Stop a job. What its finished runs have published stays."""
    workspace = open_workspace()
    if not any(run.status in run_store.UNFINISHED for run in run_store.of_job(workspace, job_id)):
        raise RelookError(f"Job {job_id} is neither waiting nor running. See `relook runs`.")
    supervisor.cancel(workspace, job_id)


def scores(dataset: str) -> pd.DataFrame:
    """One row a post, with its out-of-fold scores, its cluster and its place on the map."""
    table = browsing.scored_posts(_find(dataset)).rename(columns={"key": "id"})
    return table[SCORE_COLUMNS].astype({"tied": int}).reset_index(drop=True)


def queue(dataset: str, name: str, top: int | None = None) -> pd.DataFrame:
    """A queue's unsettled items, worst first: the flagged ones, or the `top`, flagged or not."""
    if top is not None and top < 0:
        raise RelookError("`top` cannot be negative.")
    table = review.queue_table(_find(dataset), choose(Queue, name), top)
    own = {"implications": ["implication", "suggestion"], "duplicates": ["duplicate_id"]}
    columns = ["rank", "id", "text", *own.get(name, []), "label", "votes", "score", "flagged"]
    columns += ["reason", "words"]
    table = table.rename(columns={"key": "id"})[columns]
    return table.astype({"flagged": int}).reset_index(drop=True)


def open_flags(dataset: str) -> dict[str, int]:
    """How many flags of each queue nobody has settled."""
    return {str(name): left for name, (left, _) in review.queue_progress(_find(dataset)).items()}


def forecast(dataset: str, reviews: int = 100) -> Forecast:
    """About how many labels are wrong, and how many of them the next `reviews` will find."""
    return forecasts.forecast(_find(dataset), reviews)


def decide(
    dataset: str,
    id: str,
    action: str,
    *,
    label: str = "",
    implication: str | None = None,
    text: str = "",
    note: str = "",
    reviewer: str | None = None,
) -> None:
    """Record a decision on a post or, given its current text, on one of the post's implications."""
    found = _find(dataset)
    post_id, implication_id = datasets.post_id(found, str(id)), None
    if implication is not None:
        texts = datasets.load(found, [post_id]).implications.text
        if implication not in texts.tolist():
            raise RelookError(f"Post {id!r} has no such implication. It has: {listed(texts)}.")
        implication_id = texts.index[texts == implication][0]
    decisions.record(
        found,
        post_id,
        action,
        reviewer or getpass.getuser(),
        implication_id=implication_id,
        label=str(label),
        text=text,
        note=note,
    )


def undo(dataset: str, reviewer: str | None = None) -> bool:
    """Take back the reviewer's latest decision. Returns whether there was one."""
    return decisions.undo(_find(dataset), reviewer or getpass.getuser())


def export(dataset: str, what: str = "dataset") -> pd.DataFrame:
    """The corrected `dataset`, the `relabel` queue, or all `votes` in a form that imports again."""
    return exporting.EXPORTS[choose(Export, what)](datasets.load(_find(dataset)))


def _find(name: str) -> Dataset:
    return datasets.find(open_workspace(), name)


def _find_all(names: str | Sequence[str]) -> list[Dataset]:
    return [_find(name) for name in dict.fromkeys(_listed(names))]


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, Source) else [given]


def _as_texts(mapping: Mapping[Any, Any] | None) -> dict[str, str]:
    return {as_text(old): as_text(new) for old, new in (mapping or {}).items()}


def _start(dataset: Dataset, job_id: int, background: bool, watch: Watcher | None) -> int:
    if background:
        enqueue(dataset.workspace, job_id)
    else:
        supervisor.run_and_wait(dataset.workspace, job_id, watch or (lambda _: None))
    return job_id
