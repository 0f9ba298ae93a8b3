"""Optuna's choice of a trial's settings. The study is rebuilt from the finished runs."""

from collections import defaultdict
from statistics import mean
from typing import Any

from relook.core.experiments.design import grid
from relook.core.store import locks, runs
from relook.jobs.context import RunContext

RANDOM_TRIALS = 5
ASKS = 100

Point = dict[str, Any]


def suggested(context: RunContext) -> Point:
    """Nothing unless the trial is part of a search. All seeds of one point share their settings."""
    if "space" not in context.settings:
        return {}
    # Otherwise two workers could each miss the other's choice.
    with locks.holding(context.workspace, f"search-{context.run.dataset_id}"):
        return _next_point(context)


def _next_point(context: RunContext) -> Point:
    settings = context.settings
    points, scores = {}, defaultdict(list)
    for run in runs.of_dataset(context.dataset):
        if _study(run.settings) == _study(settings) and "suggested" in (run.provenance or {}):
            points[run.settings["point"]] = (run.provenance or {})["suggested"]
            if run.metrics:
                scores[run.settings["point"]].append(run.metrics["dev_macro_f1"])
    tried = [(point, mean(scores[n]) if scores[n] else None) for n, point in sorted(points.items())]
    point = points.get(settings["point"]) or suggest(settings["space"], tried)
    context.record(suggested=point)
    return point


def suggest(space: dict[str, list[Any]], tried: list[tuple[Point, float | None]]) -> Point:
    """A point of the grid that is new, given the earlier ones and their scores on dev."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # Numbers go by their place in the sorted list, so that the sampler knows their order.
    axes: dict[str, optuna.distributions.BaseDistribution] = {
        name: optuna.distributions.CategoricalDistribution(range(len(values)))
        if isinstance(values[0], str)
        else optuna.distributions.IntDistribution(0, len(values) - 1)
        for name, values in space.items()
    }
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=len(tried))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for point, score in tried:
        if score is not None:
            places = {name: space[name].index(value) for name, value in point.items()}
            study.add_trial(optuna.create_trial(params=places, distributions=axes, value=score))
    old = [point for point, _ in tried]
    for _ in range(ASKS):
        point = {name: space[name][place] for name, place in study.ask(axes).params.items()}
        if point not in old:
            return point
    return next(point for point in grid(space) if point not in old)


def _study(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in ("point", "seed")}
