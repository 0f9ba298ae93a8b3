"""Datasets to judge, and a judge's run without the ranking that follows it."""

from unittest import mock

import numpy as np
import pandas as pd

import relook
from relook.core.dataset.opinion import Subject
from relook.core.store import datasets, opinions, results, runs
from relook.core.store.workspace import open_workspace
from relook.jobs.execute import execute


def queued(name="d", count=60, **columns):
    """A dataset with made-up queues, in which earlier posts score higher. It needs no scan."""
    rows = {"id": [f"p{n}" for n in range(count)], "text": [f"post {n}" for n in range(count)]}
    rows |= {"label": np.resize(["harmless", "hostile"], count)}
    rows |= {"implication": [f"meaning {n}" for n in range(count)]}
    relook.import_data(pd.DataFrame(rows | columns), name)
    dataset = datasets.find(workspace := open_workspace(), name)
    snapshot, score = datasets.load(dataset), np.linspace(0.9, 0.01, count)
    labels = pd.Categorical(snapshot.posts.label)
    errors = pd.DataFrame({"score": score, "flagged": score > 0.8}, snapshot.posts.index)
    queues = {
        "errors": errors.assign(from_label=labels, to_label=np.roll(labels, 1)),
        "implications": snapshot.implications[["post_id"]].join(errors, on="post_id"),
    }
    run_id = runs.create_job(workspace, dataset.id, [(runs.Kind.SCAN, {"seed": 0, "encoder": ""})])
    runs.update(workspace, run_id, provenance={"revision": datasets.revision(dataset)})
    metrics = {"scored": {name: len(items) for name, items in queues.items()}, "calibration": {}}
    results.publish(workspace, run_id, metrics, **results.queue_frames(queues))
    return dataset


def without_ranking():
    """Made-up queues have no signals to rank by."""
    return mock.patch("relook.core.services.judge.ranking_steps", lambda dataset: [])


def finish(job_id):
    """Execute a job in this process, and return its first run."""
    execute(workspace := open_workspace(), job_id)
    return runs.of_job(workspace, job_id)[0]


def judged(name="d", queue="errors", **options):
    return finish(relook.judge(name, queue, background=True, **options))


def opinion_of(dataset, subject=Subject.LABELS):
    """With each row's post."""
    (opinion,) = (o for o in opinions.read(dataset, opinions.live(dataset)) if o.subject == subject)
    assert opinion.is_blind and not opinion.saw_labels
    return opinion.name, opinion.rows.join(datasets.load(dataset).posts.text, on="post_id")
