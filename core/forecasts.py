"""What reviewing the errors queue is likely to find, where the data can tell."""

from dataclasses import dataclass

import pandas as pd

from relook.core.catalogue import catalogue
from relook.core.choices import Queue
from relook.core.errors import RelookError, counted
from relook.core.review import queues
from relook.core.store import results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


@dataclass(frozen=True)
class Forecast:
    """`wrong` and `found` are None when `lacking` says why there is no forecast."""

    labels: int
    wrong: float | None
    reviews: int
    found: float | None
    lacking: str
    reliability: pd.DataFrame  # queue, predicted, observed, posts

    def __str__(self) -> str:
        if self.wrong is None or self.found is None:
            return f"There is no estimate of how many labels are wrong: {self.lacking}."
        return (
            f"About {_rough(self.wrong)} of {counted(self.labels, 'label')} "
            f"({self.wrong / self.labels:.0%}) would change with a larger panel. "
            f"The next {counted(self.reviews, 'review')} should find about {_rough(self.found)}."
        )


def forecast(dataset: Dataset, reviews: int) -> Forecast:
    if reviews < 1:
        raise RelookError("A forecast is for at least one review.")
    run = queues.current_run(dataset)
    checks, labels = (run.metrics or {})["calibration"], queues.scored_counts(run)[Queue.ERRORS]
    bins = [{"queue": queue} | one for queue in checks for one in checks[queue]["reliability"]]
    reliability = pd.DataFrame(bins, columns=["queue", "predicted", "observed", "posts"])
    if lacking := why_only_a_ranking(run, Queue.ERRORS):
        return Forecast(labels, None, reviews, None, lacking, reliability)
    scores = queues.open_items(dataset, run, Queue.ERRORS, past_flags=True).score.head(reviews)
    posts, scored = catalogue(dataset).posts, results.predictions(dataset.workspace, run)
    mended = scored.error_score[scored.index.isin(posts.index[posts.decided])].sum()
    wrong = max(checks[Queue.ERRORS]["wrong"] - mended, 0)
    return Forecast(labels, wrong, len(scores), float(scores.sum()), "", reliability)


def why_only_a_ranking(run: Run, queue: Queue) -> str:
    """Empty where the queue's scores were checked as chances."""
    unchecked = {"lacking": "nothing in a dataset says which of these are really wrong"}
    return (run.metrics or {})["calibration"].get(queue, unchecked)["lacking"]


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"
