"""What reviewing the errors queue is likely to find, where the data can tell."""

from dataclasses import dataclass

import pandas as pd

from relook.core.errors import RelookError, counted
from relook.core.review.directions import Direction
from relook.core.review.queues import Review, why_only_a_ranking

MOSTLY = 0.8


@dataclass(frozen=True)
class Forecast:
    """`wrong` is None when `lacking` says why, and so is `found` until the review has told."""

    labels: int
    wrong: float | None
    reviews: int
    found: float | None
    lacking: str
    reliability: pd.DataFrame  # queue, predicted, observed, posts
    directions: list[Direction]
    of_ratings: bool = False

    @property
    def summary(self) -> str:
        if self.wrong is None:
            words = f"There is no estimate of how many labels are wrong: {self.lacking}."
        else:
            fate = "lie far from what a larger panel would give"
            fate = fate if self.of_ratings else "would change with a larger panel"
            words = (
                f"About {_rough(self.wrong)} of {counted(self.labels, 'label')} "
                f"({self.wrong / self.labels:.0%}) {fate}."
            )
        if self.found is None:
            return words
        reviews = counted(self.reviews, "review")
        return f"{words} The next {reviews} should find about {_rough(self.found)}."

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"{d.title}: {d.state}" for d in self.directions)])


def forecast(review: Review, reviews: int) -> Forecast:
    if reviews < 1:
        raise RelookError("A forecast is for at least one review.")
    checks, errors = (review.run.metrics or {})["calibration"], review.by_direction
    bins = [{"queue": name} | one for name in checks for one in checks[name].get("reliability", [])]
    reliability = pd.DataFrame(bins, columns=["queue", "predicted", "observed", "posts"])
    lacking, items = why_only_a_ranking(review.run, review.queue.name), errors.items
    counted_on = items if lacking else items[items.checked]
    wrong = None if lacking else float(counted_on.chance[counted_on.verdict.isna()].sum())
    ahead = errors.open_items(past_flags=True).chance.head(reviews)
    # A few unchecked items, as of a rare label, count as finding nothing.
    known = not lacking or ahead.count() > MOSTLY * len(ahead)
    found = float(ahead.sum()) if known else None
    return Forecast(
        len(counted_on),
        wrong,
        len(ahead),
        found,
        lacking,
        reliability,
        errors.directions,
        review.current.dataset.question.is_ordered,
    )


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"
