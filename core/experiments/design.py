"""Turning an experiment into trials, each a job of its own."""

import json
import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from relook.core.choices import DIRECT, Method, RecipeName
from relook.core.contrastive.settings import METHODS, SETTINGS, check_effect, checked
from relook.core.dataset.labels import mapped
from relook.core.errors import Cure, RelookError, listed
from relook.core.experiments.job_settings import check_material, chosen_encoder
from relook.core.experiments.material import Labelled
from relook.core.experiments.trials import latest
from relook.core.store import datasets, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace

MOST_TRIALS = 1000
# SharedCon's grid. The default recipe's larger batches want higher learning rates.
SEARCHED: dict[str, list[Any]] = {
    "temperature": [0.1, 0.3, 0.5],
    "ce_weight": [0.25, 0.5, 0.75],
    "clusters": [10, 25, 50, 75, 100, 125, 150, 200],
}
PAPER_RATES, DEFAULT_RATES = [5e-6, 1e-5, 2e-5, 3e-5, 5e-5], [3e-5, 5e-5, 1e-4, 2e-4, 3e-4]


@dataclass(frozen=True)
class Design:
    name: str
    train_on: Sequence[Dataset]
    methods: Sequence[str]
    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # to try, by setting
    test_on: Sequence[Dataset] = ()
    borrow: Sequence[Dataset] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    search: int | None = None  # how many points Optuna picks; if none, all are tried


def create_jobs(design: Design) -> list[int]:
    """The jobs that are still to run. A trial that finished on the same data is not repeated."""
    datasets.checked_name(design.name, "An experiment's")
    values = _checked_values(design)
    seeds = values.pop("seed", [0])
    values.setdefault("recipe", [RecipeName.DEFAULT])
    spaces = {method: _space(method, values, bool(design.search)) for method in design.methods}
    sizes = {m: math.prod(map(len, space.values())) for m, space in spaces.items()}
    sizes = {method: min(size, design.search or size) for method, size in sizes.items()}
    if (count := sum(sizes.values()) * len(seeds) * len(design.train_on)) > MOST_TRIALS:
        raise RelookError(
            f"That makes {count:,} trials, and the most is {MOST_TRIALS:,}. Give fewer values.",
            Cure("let Optuna pick among them", "search", "N"),
        )
    _check_data(design, values.get("paraphrases", []))
    for dataset in design.train_on:
        own = (r for r in runs.trials(dataset.workspace, design.name) if r.dataset_id == dataset.id)
        if any(run.settings.get("question") != dataset.setting.get("question") for run in own):
            raise RelookError(
                f"{design.name!r} is on another question of {dataset.name!r}. Give this "
                "experiment a name of its own."
            )

    jobs = []
    for dataset, (method, space) in product(design.train_on, spaces.items()):
        points = [{"space": space, "point": number} for number in range(sizes[method])]
        earlier = runs.trials(dataset.workspace, design.name)
        for point, seed in product(points if design.search else grid(space), seeds):
            settings = _common(design, dataset, method) | point | {"seed": seed}
            twins = [r for r in earlier if (r.dataset_id, r.settings) == (dataset.id, settings)]
            if twins and twins[-1].status in runs.UNFINISHED:
                jobs.append(twins[-1].job_id)
            elif not (twins and _is_current(dataset.workspace, twins[-1])):
                jobs.append(
                    runs.create_job(dataset.workspace, dataset.id, [(Kind.TRIAL, settings)])
                )
    return jobs


def repeat_jobs(workspace: Workspace, name: str) -> list[int]:
    """A new job for each of an experiment's trials that finished on other data than today's."""
    done = [run for run in latest(runs.trials(workspace, name)) if run.status == Status.DONE]
    old = [run for run in done if not _is_current(workspace, run)]
    return [runs.create_job(workspace, run.dataset_id, [(Kind.TRIAL, run.settings)]) for run in old]


def grid(space: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(space, values, strict=True)) for values in product(*space.values())]


def _checked_values(design: Design) -> dict[str, list[Any]]:
    if not design.train_on or not design.methods:
        raise RelookError("An experiment needs a dataset to train on and a method.")
    if unknown := set(design.methods) - set(METHODS):
        raise RelookError(f"{listed(unknown)} is not one of {listed(METHODS)}.")
    if design.search is not None and design.search < 1:
        raise RelookError("A search needs at least one point.")
    values = {
        name: sorted({checked(name, value) for value in given})
        for name, given in design.values.items()
        if len(given)
    }
    for name in values:
        check_effect(name, list(design.methods))
    return values


def _space(method: str, values: dict[str, list[Any]], searching: bool) -> dict[str, list[Any]]:
    if searching:
        paper = RecipeName.PAPER in values.get("recipe", [])
        values = SEARCHED | {"learning_rate": PAPER_RATES if paper else DEFAULT_RATES} | values
    return {name: given for name, given in values.items() if method in SETTINGS[name].methods}


def _common(design: Design, dataset: Dataset, method: str) -> dict[str, Any]:
    tested = {
        other.id: other.id in _ids(design.train_on)
        for other in design.test_on
        if other.id != dataset.id
    }
    lenders = {other.id for other in design.borrow if other.id != dataset.id}
    common = {
        "experiment": design.name,
        "method": method,
        "mapping": dict(design.mapping),
        "test_on": [list(pair) for pair in sorted(tested.items())],
        "borrow": sorted(lenders) if method == Method.INFONCE else [],
    }
    if method in SETTINGS["sentence_encoder"].methods:
        common["sentence_encoder"] = chosen_encoder(dataset)
    return common | dataset.setting


def _ids(some: Sequence[Dataset]) -> set[int]:
    return {one.id for one in some}


def _check_data(design: Design, paraphrases: Sequence[str]) -> None:
    involved = {*design.train_on, *design.test_on, *design.borrow}
    snapshots = {one: datasets.load(one) for one in involved}
    names = {label for snapshot in snapshots.values() for label in snapshot.labels}
    for rule in design.mapping:
        if all(mapped(label, {rule: ""}) is None for label in names):
            raise RelookError(f"No label is {rule!r}. These datasets have {listed(sorted(names))}.")
    labelled = {one: Labelled.of(snapshot, design.mapping) for one, snapshot in snapshots.items()}
    for dataset in design.train_on:
        check_material(dataset, design.methods, design.borrow, paraphrases)
        own = labelled[dataset]
        for of_agreement in {method == DIRECT for method in design.methods}:
            own.checked_splits(dataset.name, of_agreement)
        if design.borrow and not own.examples.repeated[own.splits.test].any():
            raise RelookError(
                f"{dataset.name!r} has no test posts with several votes to score the General model "
                "on.",
                Cure("Flag its posts by borrowed neighbours", command="train --borrow"),
            )
        only_direct = set(design.methods) == {DIRECT}
        for other in design.test_on:
            tested = labelled[other]
            rows = tested.rows_for_testing(other.id in _ids(design.train_on))
            if not (tested.truth(tested.labels, only_direct)[rows] >= 0).any():
                what = "several votes" if only_direct else "a label"
                raise RelookError(f"{other.name!r} has no test posts with {what}.")
            if not only_direct and (strange := sorted(set(tested.labels) - set(own.labels))):
                rule = shlex.quote(f"{strange[0]}={own.labels[0]}")
                raise RelookError(
                    f"{other.name!r} has the labels {listed(strange)}, but {dataset.name!r} has "
                    f"{listed(own.labels)}.",
                    Cure("Map them to the same names", "map", rule),
                )


def _is_current(workspace: Workspace, trial: Run) -> bool:
    if trial.status != Status.DONE:
        return False
    then = (trial.provenance or {})["revisions"]
    now = {n: datasets.revision(datasets.with_id(workspace, int(n))) for n in then}
    return json.loads(json.dumps(now)) == then  # as it was stored, with lists for tuples
