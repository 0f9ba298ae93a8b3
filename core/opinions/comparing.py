"""Is my model wrong, or the label? Judged without the model's own opinion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.browsing.posts import with_text
from relook.core.dataset.opinion import Opinion
from relook.core.dataset.ratings import at_odds
from relook.core.errors import Cure, RelookError, counted
from relook.core.flags.contributions import without_frame
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.opinions import figures_of, is_found_out
from relook.core.review.queues import current_run
from relook.core.signals import metrics
from relook.core.signals.intervals import Estimate
from relook.core.signals.posterior import chance_outvoted, larger_panel, updated
from relook.core.signals.verdicts import all_verdicts, verdicts
from relook.core.store import datasets, results
from relook.core.store.datasets import Dataset

LABEL, MODEL = "label", "model"
COLUMNS = ["id", "text", "label", "verdict", "chance", "at_fault", "doubt", "flagged"]
COLUMNS += ["votes", "status", "split", "reason"]


@dataclass(frozen=True)
class Score:
    """The opinion's macro-F1 against the labels as they were imported, and as they are now."""

    posts: int
    of_test_posts: bool  # or else of all that it covers
    corrected: int
    before: Estimate
    after: Estimate
    change: Estimate

    def __str__(self) -> str:
        posts = counted(self.posts, "test post" if self.of_test_posts else "post")
        start = f"Its macro-F1 on {posts} is {self.after.words('.3f')}"
        if not self.corrected:
            return f"{start}. None of their labels has been corrected so far."
        return (
            f"{start}. Before {counted(self.corrected, 'correction')} it was "
            f"{self.before.words('.3f')}, a change of {self.change.words('+.3f')}."
        )


@dataclass(frozen=True)
class Comparison:
    """differing, by post_id and with the likeliest wrong label first: verdict, chance (that the
    opinion gives it), doubt (of the label, as against the verdict), at_fault,
    flagged (by Relook, towards the verdict), reason
    """

    dataset: Dataset
    name: str
    covered: int  # posts with a label
    differing: pd.DataFrame
    score: Score | None

    @property
    def posts(self) -> pd.DataFrame:
        """The posts on which the opinion and the label differ."""
        rows = with_text(self.dataset, self.differing)[0].rename(columns={"key": "id"})
        return rows[COLUMNS].reset_index(drop=True)

    @property
    def sides(self) -> list[pd.DataFrame]:
        """Where the label is likelier at fault, the close calls, and where the model is."""
        rest = self.differing[self.differing.at_fault == MODEL]
        by_label = self.differing.drop(rest.index)
        return [by_label, rest[rest.flagged == 1], rest[rest.flagged == 0]]

    @property
    def summary(self) -> str:
        by_label, close, by_model = map(len, self.sides)
        return (
            f"“{self.name}” differs from the label on {len(self.differing):,} of "
            f"{counted(self.covered, 'post')}. The label is likelier at fault on {by_label:,}, and "
            f"the model on {close + by_model:,}"
        ) + (f", though Relook flags {close:,} of those labels too." if close else ".")

    def __str__(self) -> str:
        unscored = "It has no score, as it covers no labelled post that it was not trained on."
        return f"{self.summary}\n{self.score or unscored}"


def compare(dataset: Dataset, opinion: Opinion) -> Comparison:
    current, run = current_labels(dataset), current_run(dataset)
    figures = figures_of(run, opinion)
    if not figures or run.batches != current.revision.batches:
        cure = Cure("Unless a job is under way, scan again", command="scan")
        raise RelookError(f"The scores are older than “{opinion.name}”, or than the votes.", cure)
    names, posts = pd.Index(current.labels), current.posts
    chances = opinion.chances(posts.index, current.labels)
    labels, values = names.get_indexer(posts.shown_label), current.values
    chosen = verdicts(chances, values)
    covered = np.isfinite(chances).all(axis=1) & (labels >= 0)
    # An opinion that is torn between the label and another does not differ from it, and nor
    # does a rating near it.
    opposed = at_odds(len(names), values)
    agrees = (all_verdicts(chances, values) & ~opposed[labels]).any(axis=1)
    rows = np.flatnonzero(covered & ~agrees)

    priors = results.priors(dataset.workspace, run, without_frame("priors", opinion))
    priors = priors.to_numpy(float)[rows]
    flags = results.of_run(dataset.workspace, run.id, run.prefix).read(
        without_frame("flags", opinion)
    )
    suggested = names.get_indexer(flags.set_index("post_id").to_label.reindex(posts.index[rows]))
    counts = current.counts.to_numpy()[rows]
    belief = updated(np.nan_to_num(priors), counts, values)
    more = larger_panel(counts) - counts.sum(axis=1)
    label, verdict = (
        1 - chance_outvoted(belief, counts, own[rows], more, values) for own in (labels, chosen)
    )
    # A reviewer's label is taken as right.
    is_open = ~posts.decided.to_numpy()[rows]
    share = is_open * verdict / (label + verdict + 1e-12)
    differing = pd.DataFrame(
        {
            "verdict": names[chosen[rows]],
            "chance": chances[rows, chosen[rows]],
            "doubt": share,
            "at_fault": np.where(share > 0.5, LABEL, MODEL),
            "flagged": (is_open & (suggested >= 0) & ~opposed[suggested, chosen[rows]]).astype(int),
            "reason": opinion.rows.set_index("post_id").reason.reindex(posts.index[rows]).array,
        },
        posts.index[rows],
    ).sort_values("doubt", ascending=False, kind="stable")
    is_test, seen = (
        (posts.split == "test").to_numpy(),
        opinion.saw(posts.index) | is_found_out(figures),
    )
    of_test_posts = bool((covered & is_test).any())
    score = _score(current, covered & (is_test if of_test_posts else ~seen), chosen, of_test_posts)
    return Comparison(dataset, opinion.name, int(covered.sum()), differing, score)


def _score(
    current: CurrentLabels, rows: np.ndarray, chosen: np.ndarray, of_test_posts: bool
) -> Score | None:
    if not rows.any():
        return None
    post_ids, names = current.posts.index[rows], pd.Index(current.labels)
    stored = datasets.load(current.dataset, None if rows.all() else post_ids).posts.loc[post_ids]
    after = names.get_indexer(stored.label)
    before = names.get_indexer(stored.imported.mask(stored.imported == "", stored.label))
    # Macro-F1 does not mind which of the two is the truth, so both share the same resamples.
    truths, guesses = np.vstack([before, after]), chosen[rows]
    scores = [metrics.macro_f1(metrics.confusion(guesses, one, len(names))) for one in truths]
    drawn = metrics.macro_f1(metrics.resampled(guesses, truths, len(names)))
    ends = metrics.interval(np.column_stack([drawn, drawn[:, 1] - drawn[:, 0]])).T
    values = [*scores, scores[1] - scores[0]]
    estimates = (Estimate(float(v), *map(float, own)) for v, own in zip(values, ends, strict=True))
    return Score(len(post_ids), of_test_posts, int((before != after).sum()), *estimates)
