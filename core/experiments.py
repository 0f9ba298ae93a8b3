"""An experiment's results as tables. A configuration is the trials that differ only in seed."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relook.core.choices import Task, choose
from relook.core.contrastive.settings import SETTINGS
from relook.core.errors import RelookError, listed
from relook.core.evaluation import metrics
from relook.core.evaluation.broken_text import signs_of_breakage
from relook.core.store import datasets, evaluations, runs
from relook.core.store.evaluations import Evaluation
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace

TUNABLE = [name for name in SETTINGS if name != "seed"]
KEY = ["configuration", "trained_on", "tested_on", "task"]


def overview(workspace: Workspace) -> pd.DataFrame:
    rows = [
        (run.settings["experiment"], run.status == Status.DONE)
        for run in _latest(runs.of_kind(workspace, Kind.TRIAL))
    ]
    table = pd.DataFrame(rows, columns=["name", "done"]).groupby("name", as_index=False, sort=False)
    return table.agg(trials=("done", "size"), done=("done", "sum"))


def by_setting(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each setting that varies within a method: its values' best configurations on dev."""
    lines = ["method", *KEY[1:]]
    return {
        name: scores.loc[scores.groupby([*lines, name]).dev_macro_f1.idxmax()]
        for name in TUNABLE
        if scores.groupby(lines)[name].nunique().max() > 1
    }


@dataclass(frozen=True)
class Outcome:
    """A configuration's guesses on one test set, with an evaluation for each seed."""

    key: dict[str, Any]
    settings: dict[str, Any]
    seeds: list[Evaluation]

    @property
    def labels(self) -> list[str]:
        return self.seeds[0].labels

    @cached_property
    def matrices(self) -> np.ndarray:
        return np.array([metrics.confusion(e.truth, e.guess, len(e.labels)) for e in self.seeds])

    @property
    def resamples(self) -> np.ndarray:
        guesses = np.array([seed.guess for seed in self.seeds])
        return metrics.resampled(self.seeds[0].truth, guesses, len(self.labels))


@dataclass(frozen=True)
class Comparison:
    """Two runs on the same test posts."""

    macro_f1: tuple[float, float]
    interval: tuple[float, float]  # of the second's lead over the first
    posts: pd.DataFrame  # those on which they differ

    def __str__(self) -> str:
        (first, second), (low, high) = self.macro_f1, self.interval
        verdict = "These test posts cannot tell them apart. " if low <= 0 <= high else ""
        return (
            f"Macro-F1 is {first:.3f} for the first and {second:.3f} for the second: "
            f"{second - first:+.3f} (95% interval {low:+.3f} to {high:+.3f}). {verdict}"
            f"They differ on {len(self.posts):,} posts, of which "
            f"{(self.posts.broken != '').sum():,} look broken or obfuscated."
        )


class Experiment:
    """Scores are means over seeds, and intervals are 95% bootstrap intervals over test posts."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.runs = _latest(runs.trials(workspace, name))
        if not self.runs:
            others = overview(workspace).name
            cure = f"There is {listed(others)}." if len(others) else "Start one first."
            raise RelookError(f"No experiment is named {name!r}. {cure}")
        self._names = {dataset.id: dataset.name for dataset in datasets.all_datasets(workspace)}
        self._done = {run.id: run for run in self.runs if run.status == Status.DONE}

    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "run": run.id,
                "configuration": self.configuration(run),
                "trained_on": self._names[run.dataset_id or 0],
                "seed": run.settings["seed"],
                "status": run.status,
                "dev_macro_f1": (run.metrics or {}).get("dev_macro_f1", np.nan),
                "best_epoch": (run.metrics or {}).get("history", {}).get("best_epoch"),
                "seconds": run.finished_at - run.started_at
                if run.finished_at and run.started_at
                else np.nan,
                "has_model": int(self.workspace.model_folder(run.id).is_dir()),
                "error": run.error,
            }
            for run in self.runs
        ).astype({"best_epoch": "Int64"})

    def scores(self) -> pd.DataFrame:
        """`best` marks each method's configuration with the highest score on dev."""
        rows = []
        for outcome in self._outcomes:
            low, high = metrics.interval(metrics.macro_f1(outcome.resamples).mean(axis=1))
            by_seed = pd.Series(metrics.macro_f1(outcome.matrices))
            figures = {
                "seeds": len(by_seed),
                "posts": len(outcome.seeds[0].truth),
                "dev_macro_f1": np.mean([seed.dev_macro_f1 for seed in outcome.seeds]),
                **{"macro_f1": by_seed.mean(), "low": low, "high": high, "seed_sd": by_seed.std()},
                "chosen_on_dev": "; ".join(seed.details for seed in outcome.seeds),
            }
            rows.append(outcome.key | figures | outcome.settings)
        table = _table(rows, ["method", "dev_macro_f1", *TUNABLE])
        rivals = table.groupby(["method", *KEY[1:]]).dev_macro_f1
        return table.assign(best=table.index.isin(rivals.idxmax()).astype(int))

    def classes(self) -> pd.DataFrame:
        """Precision, recall and F1 for each label."""
        rows = []
        for outcome in self._outcomes:
            columns: dict[str, Any] = {
                "label": outcome.labels,
                "posts": outcome.matrices[0].sum(axis=1),
            }
            resamples = metrics.per_class(outcome.resamples)
            for name, values in metrics.per_class(outcome.matrices).items():
                low, high = metrics.interval(resamples[name].mean(axis=1))
                columns |= {name: values.mean(axis=0), f"{name}_low": low, f"{name}_high": high}
            rows += pd.DataFrame(outcome.key | columns).to_dict("records")
        return _table(rows)

    def matrix(self) -> pd.DataFrame:
        """Macro-F1 by training and by test dataset, for each method's best configuration on dev."""
        best = self.scores().query("best == 1")
        best = best[best.task.isin([Task.LABELS, Task.DIRECT])]
        table = best.pivot(
            index=["trained_on", "configuration"], columns="tested_on", values="macro_f1"
        )
        return table.rename_axis(columns=None)

    def confusion(self) -> pd.DataFrame:
        return _table(
            [
                outcome.key
                | {"label": outcome.labels[i], "guess": outcome.labels[j], "posts": posts}
                for outcome in self._outcomes
                for (i, j), posts in np.ndenumerate(outcome.matrices.mean(axis=0))
            ]
        )

    def losses(self) -> pd.DataFrame:
        """Training losses every 20 steps, and the dev posts' figures after each epoch."""
        rows = [
            {"run": run.id, "configuration": self.configuration(run), "split": split} | point
            for run in self._done.values()
            for split, points in [("train", "steps"), ("dev", "epochs")]
            for point in (run.metrics or {})["history"][points]
        ]
        columns = ["run", "configuration", "split", "epoch", "loss", "cross_entropy", "macro_f1"]
        return pd.DataFrame(rows, columns=columns)

    def compare(
        self, first: int, second: int, tested_on: str | None = None, task: str | None = None
    ) -> Comparison:
        """Two runs, by default on the first one's own test posts."""
        one, other = (self._evaluation(run, first, tested_on, task) for run in (first, second))
        post_ids, left, right = np.intersect1d(one.post_ids, other.post_ids, return_indices=True)
        if one.labels != other.labels or not len(post_ids):
            raise RelookError(f"Runs {first} and {second} did not answer the same question.")
        names, truth = np.array(one.labels, dtype=object), other.truth[right]
        guesses = np.array([one.guess[left], other.guess[right]])
        scores = [
            metrics.macro_f1(metrics.confusion(truth, guess, len(names))) for guess in guesses
        ]
        leads = np.diff(metrics.macro_f1(metrics.resampled(truth, guesses, len(names))))[:, 0]
        differ = guesses[0] != guesses[1]
        dataset = datasets.with_id(self.workspace, one.dataset_id)
        posts = datasets.load(dataset, post_ids[differ]).posts
        table = pd.DataFrame({"id": posts.key, "text": posts.text}).assign(
            label=names[truth[differ]],
            first=names[guesses[0, differ]],
            second=names[guesses[1, differ]],
            right=np.select(
                list(guesses[:, differ] == truth[differ]), ["first", "second"], "neither"
            ),
            broken=list(map(signs_of_breakage, posts.text)),
        )
        low, high = metrics.interval(leads).tolist()
        return Comparison(
            (float(scores[0]), float(scores[1])), (low, high), table.reset_index(drop=True)
        )

    def questions(self, run_id: int) -> set[tuple[str, str]]:
        """The datasets and tasks on which a run can be compared with another."""
        return {
            (self._names[one.dataset_id], task)
            for one in self._evaluations
            if one.run_id == run_id
            for task in (set(Task) - {Task.LABELS} if one.task == Task.DIRECT else [one.task])
        }

    def configuration(self, run: Run) -> str:
        """The method, with the settings in which this run differs from the method's others."""
        own = _settings(run)
        varied = self._varied[run.settings["method"], run.dataset_id]
        return ", ".join([own["method"], *(f"{n}={own[n]}" for n in varied if own.get(n))])

    @cached_property
    def _varied(self) -> dict[tuple[str, int | None], list[str]]:
        groups = defaultdict(list)
        for run in self.runs:
            groups[run.settings["method"], run.dataset_id].append(_settings(run))
        return {
            key: [
                name
                for name in (*TUNABLE, "mapping")
                if len({s[name] for s in group if name in s}) > 1
            ]
            for key, group in groups.items()
        }

    @cached_property
    def _evaluations(self) -> list[Evaluation]:
        return evaluations.of_runs(self.workspace, self._done)

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        groups: dict[tuple[str, ...], dict[int, Evaluation]] = defaultdict(dict)
        for one in self._evaluations:
            run = self._done[one.run_id]
            names = self._names[run.dataset_id or 0], self._names[one.dataset_id]
            groups[self.configuration(run), *names, one.task][run.settings["seed"]] = one
        outcomes = []
        for key, by_seed in groups.items():
            newest = max(by_seed.values(), key=lambda one: one.run_id)
            # Seeds that ran before the test posts or their labels changed are left out.
            seeds = [one for one in by_seed.values() if one.question == newest.question]
            settings = _settings(self._done[newest.run_id])
            outcomes.append(Outcome(dict(zip(KEY, key, strict=True)), settings, seeds))
        return outcomes

    def _evaluation(
        self, run_id: int, first: int, tested_on: str | None, task: str | None
    ) -> Evaluation:
        if run_id not in self._done:
            raise RelookError(
                f"Run {run_id} is no finished trial of {self.name!r}. "
                "See `relook experiment show EXPERIMENT trials`."
            )
        name = tested_on or self._names[self._done[first].dataset_id or 0]
        found = {
            e.task: e
            for e in self._evaluations
            if (e.run_id, self._names[e.dataset_id]) == (run_id, name)
        }
        # The direct classifier has one answer, which stands against either neighbourhood.
        wanted = Task.DIRECT if Task.DIRECT in found else choose(Task, task or Task.LABELS)
        if wanted not in found:
            raise RelookError(f"Run {run_id} has no {wanted} result on {name!r}.")
        return found[wanted]


def _settings(run: Run) -> dict[str, Any]:
    """Those that have an effect on its method, with the recipe's own once the run has started."""
    provenance, method = run.provenance or {}, run.settings["method"]
    known = {"paraphrases": "", "recipe": "default"} | provenance.get("recipe", {})
    known |= run.settings | provenance.get("suggested", {})
    mapping = " ".join(f"{old}→{new}" for old, new in run.settings["mapping"].items())
    settings = {n: known[n] for n in TUNABLE if n in known and method in SETTINGS[n].methods}
    return {"method": method, **settings, "mapping": mapping}


def _latest(trials: list[Run]) -> list[Run]:
    """A trial that was started again stands in for its earlier runs."""
    return list(
        {(r.dataset_id, json.dumps(r.settings, sort_keys=True)): r for r in trials}.values()
    )


def _table(rows: list[dict[str, Any]], always: list[str] | None = None) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.reindex(columns=list(dict.fromkeys([*KEY, *table.columns, *(always or [])])))
