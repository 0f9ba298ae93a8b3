"""Two sets of guesses on the same test posts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.errors import RelookError
from relook.core.experiments.broken_text import signs_of_breakage
from relook.core.signals import metrics
from relook.core.store import datasets
from relook.core.store.evaluations import Evaluation
from relook.core.store.workspace import Workspace


@dataclass(frozen=True)
class Comparison:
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


def compare(workspace: Workspace, one: Evaluation, other: Evaluation) -> Comparison:
    """On the posts that both guessed, against the later run's labels."""
    post_ids, left, right = np.intersect1d(one.post_ids, other.post_ids, return_indices=True)
    if not len(post_ids):
        raise RelookError(f"Runs {one.run_id} and {other.run_id} have no test post in common.")
    names = np.array(one.labels, dtype=object)
    truth = one.truth[left] if one.run_id > other.run_id else other.truth[right]
    guesses = np.array([one.guess[left], other.guess[right]])
    first, second = (
        float(metrics.macro_f1(metrics.confusion(truth, guess, len(names)))) for guess in guesses
    )
    leads = np.diff(metrics.macro_f1(metrics.resampled(truth, guesses, len(names))))[:, 0]
    differ = guesses[0] != guesses[1]
    posts = datasets.load(datasets.with_id(workspace, one.dataset_id), post_ids[differ]).posts
    table = pd.DataFrame({"id": posts.key, "text": posts.text}).assign(
        label=names[truth[differ]],
        first=names[guesses[0, differ]],
        second=names[guesses[1, differ]],
        right=np.select(list(guesses[:, differ] == truth[differ]), ["first", "second"], "neither"),
        broken=list(map(signs_of_breakage, posts.text)),
    )
    low, high = metrics.interval(leads).tolist()
    return Comparison((first, second), (low, high), table.reset_index(drop=True))
