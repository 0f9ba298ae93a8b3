"""A configuration's guesses on one test set, as figures with intervals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relook.core.signals import metrics
from relook.core.store.evaluations import Evaluation

SCORES = ["seeds", "posts", "dev_macro_f1", "macro_f1", "low", "high", "seed_sd", "chosen_on_dev"]
PER_CLASS = [name + end for name in ("precision", "recall", "f1") for end in ("", "_low", "_high")]


@dataclass(frozen=True)
class Outcome:
    seeds: list[Evaluation]  # all of the same posts and labels

    @cached_property
    def scores(self) -> dict[str, Any]:
        low, high = metrics.interval(metrics.macro_f1(self._resamples).mean(axis=1))
        by_seed = pd.Series(metrics.macro_f1(self._matrices))
        return {
            "seeds": len(by_seed),
            "posts": len(self.seeds[0].truth),
            "dev_macro_f1": np.mean([seed.dev_macro_f1 for seed in self.seeds]),
            **{"macro_f1": by_seed.mean(), "low": low, "high": high, "seed_sd": by_seed.std()},
            "chosen_on_dev": "; ".join(seed.details for seed in self.seeds),
        }

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        columns: dict[str, Any] = {"label": self._labels, "posts": self._matrices[0].sum(axis=1)}
        resamples = metrics.per_class(self._resamples)
        for name, values in metrics.per_class(self._matrices).items():
            low, high = metrics.interval(resamples[name].mean(axis=1))
            columns |= {name: values.mean(axis=0), f"{name}_low": low, f"{name}_high": high}
        return pd.DataFrame(columns).to_dict("records")

    @property
    def confusion(self) -> list[dict[str, Any]]:
        return [
            {"label": self._labels[i], "guess": self._labels[j], "posts": posts}
            for (i, j), posts in np.ndenumerate(self._matrices.mean(axis=0))
        ]

    @property
    def _labels(self) -> list[str]:
        return self.seeds[0].labels

    @cached_property
    def _matrices(self) -> np.ndarray:
        return np.array([metrics.confusion(e.truth, e.guess, len(e.labels)) for e in self.seeds])

    @property
    def _resamples(self) -> np.ndarray:
        guesses = np.array([seed.guess for seed in self.seeds])
        return metrics.resampled(self.seeds[0].truth, guesses, len(self._labels))
