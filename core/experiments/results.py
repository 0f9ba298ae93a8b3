"""An experiment's results as tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relook.core.choices import Task, choose
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.experiments.comparison import Comparison, compare
from relook.core.experiments.outcomes import PER_CLASS, SCORES, Outcome
from relook.core.experiments.trials import (
    DESCRIBING,
    TUNABLE,
    configurations,
    latest,
    overview,
    settings_of,
)
from relook.core.store import datasets, evaluations, runs
from relook.core.store.evaluations import Evaluation
from relook.core.store.runs import Status
from relook.core.store.workspace import Workspace

KEY = ["configuration", "trained_on", "tested_on", "task"]
RIVALS = ["method", "mapping", *KEY[1:]]


def by_setting(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each setting that varies among rivals: its values' best configurations on dev."""
    scores = scores[scores.outdated == 0]
    return {
        name: scores.loc[scores.groupby([*RIVALS, name]).dev_macro_f1.idxmax()]
        for name in TUNABLE
        if scores.groupby(RIVALS)[name].nunique().max() > 1
    }


def left_out(outdated: int) -> str:
    return (
        f"Not shown: {counted(outdated, 'configuration')} scored before the test posts or their "
        "labels changed. Run those trials again to compare them."
    )


class Experiment:
    """Scores are means over seeds, and intervals are 95% bootstrap intervals over test posts."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.runs = latest(runs.trials(workspace, name))
        if not self.runs:
            others = overview(workspace).name
            cure = f"There is {listed(others)}." if len(others) else "Start one first."
            raise RelookError(f"No experiment is named {name!r}. {cure}")
        self._names = {dataset.id: dataset.name for dataset in datasets.all_datasets(workspace)}
        self._done = {run.id: run for run in self.runs if run.status == Status.DONE}
        self._settings = {run.id: settings_of(run, self._names) for run in self.runs}
        self._configurations = configurations(self.runs, self._settings)

    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "run": run.id,
                "configuration": self._configurations[run.id],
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
        """`outdated` marks scores on test posts or labels that a later trial found changed.

        `best` marks each method's configuration with the highest score on dev, among the rest.
        """
        newest = {self._test_set(one): one.question for one in self._evaluations}

        def row(outcome: Outcome) -> list[dict[str, Any]]:
            one = outcome.seeds[0]
            outdated = int(one.question != newest[self._test_set(one)])
            return [outcome.scores | {"outdated": outdated} | self._settings[one.run_id]]

        table = self._table(row, [*SCORES, "outdated", *DESCRIBING])
        best = table[table.outdated == 0].groupby(RIVALS).dev_macro_f1.idxmax()
        return table.assign(best=table.index.isin(best).astype(int))

    def classes(self) -> pd.DataFrame:
        """Precision, recall and F1 for each label."""
        return self._table(lambda outcome: outcome.classes, ["label", "posts", *PER_CLASS])

    def confusion(self) -> pd.DataFrame:
        return self._table(lambda outcome: outcome.confusion, ["label", "guess", "posts"])

    def matrix(self) -> pd.DataFrame:
        """Macro-F1 by training and by test dataset, for each method's best configuration on dev."""
        rows = ["task", "trained_on", "configuration"]
        best = self.scores().query("best == 1")
        table = best.pivot(index=rows, columns="tested_on", values="macro_f1")
        return table.rename_axis(columns=None)

    def losses(self) -> pd.DataFrame:
        """Training losses along the way, and the dev posts' figures after each epoch."""
        rows = [
            {"run": run.id, "configuration": self._configurations[run.id], "split": split} | point
            for run in self._done.values()
            for split, points in [("train", "steps"), ("dev", "epochs")]
            for point in (run.metrics or {})["history"][points]
        ]
        columns = ["run", "configuration", "split", "epoch", "loss", "cross_entropy", "macro_f1"]
        return pd.DataFrame(rows, columns=columns)

    def answers(self) -> pd.DataFrame:
        """Each run's sets of guesses. Those to one `question` can be compared."""
        rows = [
            self._key(one)
            | {"run": one.run_id, "seed": self._done[one.run_id].settings["seed"]}
            | {"question": (one.dataset_id, *one.labels, self._settings[one.run_id]["mapping"])}
            for one in self._evaluations
        ]
        return pd.DataFrame(rows, columns=[*KEY, "run", "seed", "question"])

    def compare(
        self, first: int, second: int, tested_on: str | None = None, task: str | Sequence[str] = ()
    ) -> Comparison:
        """Two runs, by default on the first one's own test posts. `task` may be one for each."""
        for run_id in {first, second} - set(self._done):
            raise RelookError(
                f"Run {run_id} is no finished trial of {self.name!r}.",
                Cure("See its trials", command="experiment show EXPERIMENT trials"),
            )
        name = tested_on or self._names[self._done[first].dataset_id or 0]
        tasks: list[str] = [choose(Task, t) for t in ([task] if isinstance(task, str) else task)]
        tasks = tasks or [""]
        answers, sides = self.answers().query("tested_on == @name").reset_index(), []
        for run_id, wanted in [(first, tasks[0]), (second, tasks[-1])]:
            own = answers[answers.run == run_id]
            # The direct classifier has one answer, which stands against either neighbourhood.
            sides.append(own[own.task.isin([wanted, Task.DIRECT])] if wanted else own)
            if sides[-1].empty:
                raise RelookError(f"Run {run_id} has no {wanted or 'test'} result on {name!r}.")
        pairs = sides[0].merge(sides[1], on="question")
        if pairs.empty:
            raise RelookError(f"Runs {first} and {second} did not predict the same labels.")
        one, other = (self._evaluations[n] for n in pairs.loc[0, ["index_x", "index_y"]])
        return compare(self.workspace, one, other)

    @cached_property
    def _evaluations(self) -> list[Evaluation]:
        return evaluations.of_runs(self.workspace, self._done)

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        groups: dict[tuple[str, ...], dict[int, Evaluation]] = defaultdict(dict)
        for one in self._evaluations:
            groups[*self._key(one).values()][self._done[one.run_id].settings["seed"]] = one
        outcomes = []
        for by_seed in groups.values():
            newest = max(by_seed.values(), key=lambda one: one.run_id)
            # Seeds that ran before the test posts or their labels changed are left out.
            outcomes.append(Outcome([e for e in by_seed.values() if e.question == newest.question]))
        return outcomes

    def _key(self, one: Evaluation) -> dict[str, str]:
        names = self._names[self._done[one.run_id].dataset_id or 0], self._names[one.dataset_id]
        return dict(zip(KEY, [self._configurations[one.run_id], *names, one.task], strict=True))

    def _test_set(self, one: Evaluation) -> tuple[object, ...]:
        run = self._done[one.run_id]
        mapping = self._settings[run.id]["mapping"]
        return run.dataset_id, one.dataset_id, one.task == Task.LABELS, mapping

    def _table(
        self, rows: Callable[[Outcome], list[dict[str, Any]]], columns: list[str]
    ) -> pd.DataFrame:
        records = [self._key(one.seeds[0]) | row for one in self._outcomes for row in rows(one)]
        return pd.DataFrame(records, columns=[*KEY, *columns])
