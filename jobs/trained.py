"""Using a trained model from a front door, which leaves torch to a process of its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from relook.core.dataset.fields import with_context
from relook.core.errors import RelookError
from relook.core.exporting import outputs
from relook.core.store import runs, scratch
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run
from relook.jobs.processes import child


def model_run(dataset: Dataset, run_id: int | None) -> Run:
    """A run that has a model; by default, the one that `relook train` made last."""
    by_id = {
        run.id: run
        for kind in (Kind.TRIAL, Kind.MODEL)
        for run in runs.published(dataset, kind)
        if dataset.workspace.model_folder(run.id).is_dir()
    }
    if not by_id:
        raise RelookError(f"{dataset.name!r} has no trained model. Make one with `relook train`.")
    if run_id is not None and run_id not in by_id:
        raise RelookError(
            f"Run {run_id} has no model on {dataset.name!r}; an experiment keeps only each "
            f"method's best. These runs have one: {', '.join(map(str, sorted(by_id)))}."
        )
    return by_id[run_id or next(reversed(by_id))]


def save(dataset: Dataset, run_id: int | None, target: Path) -> None:
    source = dataset.workspace.model_folder(model_run(dataset, run_id).id)
    outputs.check(dataset.workspace, target)
    try:
        if target.exists() and any(target.iterdir()):
            raise RelookError(f"{target} is not empty. Name a new folder.")
        shutil.copytree(source, target, dirs_exist_ok=True)
    except OSError as error:
        raise RelookError(f"Cannot write {target}: {error.strerror or error}.") from error


def predict(dataset: Dataset, run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """A column of probabilities for each of the model's labels."""
    workspace, model = dataset.workspace, dataset.workspace.model_folder(run.id)
    texts = (with_context(rows) if run.reads_context else rows.text).tolist()
    names = json.loads((model / "config.json").read_bytes())["id2label"]
    log = workspace.log_file("predict")
    with scratch.for_predicting(workspace) as (posts, chances):
        posts.write_text(json.dumps(texts))
        arguments = map(str, (model, posts, chances))
        with child(workspace, log, "relook.jobs.predicting", *arguments) as process:
            if process.wait():
                cause = "".join(log.read_text(errors="replace").splitlines()[-1:])
                raise RelookError(f"Scoring failed. {cause} (details are in {log})")
        return pd.DataFrame(np.load(chances), columns=[names[str(n)] for n in range(len(names))])
