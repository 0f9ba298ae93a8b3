"""Likely wrong labels: would a larger panel choose another one?

A direction is a label and its rival, the label that would replace it. Each is judged on its own.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset.opinion import Subject
from relook.core.flags import noise
from relook.core.flags.queue import PostScore, Queue, worst_first
from relook.core.signals import calibration
from relook.core.signals.folds import MIN_REPEATED_POSTS
from relook.core.signals.posterior import chance_outvoted, larger_panel, updated

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment

FLAG_FROM = 0.25
REVIEWERS_VOTES = 5  # that a reviewer's label on an identical post counts as
NOTABLE_BIAS = 0.25  # of the post's votes


def score(assessment: Assessment) -> pd.DataFrame:
    """It is the majority that is scored, so that a flag is there again if a decision is undone."""
    posts, names = assessment.snapshot.posts, assessment.snapshot.labels
    duplicates, clusters, priors = assessment.duplicates, assessment.clusters, assessment.priors
    majority, current = (pd.Index(names).get_indexer(posts[n]) for n in ("majority", "label"))
    rows = np.flatnonzero((majority >= 0) & np.isfinite(priors).all(axis=1))
    labels, priors, owed = majority[rows], priors[rows], assessment.owed[rows]
    weighed = (duplicates.counts + REVIEWERS_VOTES * duplicates.reviewed)[rows]
    belief, votes = updated(priors - owed, weighed), weighed.sum(axis=1)
    others = np.where(np.arange(len(names)) == labels[:, None], -np.inf, belief)
    rivals = others.argmax(axis=1) if len(rows) else labels
    chances = priors / priors.sum(axis=1, keepdims=True)

    followers = np.zeros(len(posts), dtype=int)
    followers[clusters.anchors] = np.bincount(clusters.membership) - 1
    twins = duplicates.twins.twin[duplicates.twins.conflict]
    twin_labels = np.full(len(posts), -1)
    twin_labels[twins.index] = current[twins]
    items = pd.DataFrame(
        {
            "score": chance_outvoted(belief, weighed, labels, larger_panel(weighed) - votes),
            "label": labels,
            "rival": rivals,
            "ratio": noise.likelihood_ratios(chances, labels, rivals),
            "checked": _checked_labels(assessment)[labels],
            "votes": votes,
            "bias": owed[np.arange(len(rows)), labels].clip(min=0),
            "decided": posts.decided.to_numpy()[rows],
            "followers": followers[rows],
            "alike": (current[assessment.nearest[rows]] == rivals[:, None]).sum(axis=1),
            "twin_label": twin_labels[rows],
            "row": rows,
        }
    )
    items["flagged"] = _flagged(items, chances)
    # A model with no skill would only flag the rarer labels.
    items["flagged"] &= assessment.skilled | ((duplicates.counts[rows] > 0).sum(axis=1) > 1)
    quoted = [f"“{name}”" for name in names]
    items["seconded"] = _seconded(assessment, rows, rivals, quoted)
    items = items.assign(
        reason=[_reason(item, assessment, quoted) for item in items.itertuples()],
        from_label=pd.Categorical.from_codes(labels, names),
        to_label=pd.Categorical.from_codes(rivals, names),
    )
    items = _in_turn(items.set_axis(posts.index[rows]))
    items = items[["score", "flagged", "from_label", "to_label", "reason"]]
    return items.join(pd.Series(posts.index[twins], posts.index[twins.index], name="twin_id"))


def check(assessment: Assessment) -> dict[str, Any]:
    examples, scored = assessment.examples, assessment.items("errors").from_label.unique()
    checked = _checked_labels(assessment)[scored.codes]
    if not checked.any():
        unskilled = calibration.NO_SKILL if examples.can_learn else calibration.ONE_LABEL
        return {"lacking": calibration.SINGLE_VOTES if assessment.skilled else unskilled}
    bins = calibration.error_reliability(examples, assessment.priors)
    return {"lacking": "", "reliability": bins, "unchecked_labels": scored[~checked].tolist()}


def _checked_labels(assessment: Assessment) -> np.ndarray:
    """Whether enough posts with several votes show how far annotators differ over each label."""
    examples = assessment.examples
    shown = (examples.votes[examples.fitted & examples.repeated] > 0).sum(axis=0)
    return assessment.skilled & examples.can_learn_disagreement & (shown >= MIN_REPEATED_POSTS)


def _flagged(items: pd.DataFrame, chances: np.ndarray) -> np.ndarray:
    """In each direction, the worst of its posts, as many as are wrong."""
    flagged, labels = np.zeros(len(items), dtype=bool), items.label.to_numpy()
    chances = np.asfortranarray(chances)
    lone = (items.votes == 1) & ~items.checked
    for (label, rival, is_lone), own in items.groupby(["label", "rival", lone]):
        scores, rows = own.score.to_numpy(), own.index.to_numpy()
        if is_lone:
            # A doubted vote may also be explained by who cast it.
            bias = (own.bias / (own.bias + chances[rows, label]))[scores >= 0.5].sum()
            wrong = max(noise.wrong_votes(chances, labels, rows, label, rival), round(bias))
            flagged[rows] = scores >= _cut(scores, wrong)
        else:
            undecided = scores[~own.decided]
            cut = min(_cut(scores, scores.sum()), _cut(undecided, undecided.sum()))
            flagged[rows] = scores >= max(cut, FLAG_FROM)
    weighty = (items.followers > 0) & (~lone | (items.ratio >= noise.DOUBTFUL))
    return flagged | ((weighty | (items.twin_label >= 0)) & (items.score >= FLAG_FROM))


def _cut(scores: np.ndarray, wrong: float) -> float:
    """The score that this many labels reach."""
    return np.sort(scores)[::-1][: round(wrong)].min(initial=np.inf)


def _in_turn(items: pd.DataFrame) -> pd.DataFrame:
    """Each direction's worst flag, then each one's second, and after the flags the rest."""
    items = worst_first(items)
    turn = items.groupby(["label", "rival", "flagged"]).cumcount().where(items.flagged, len(items))
    return items.iloc[np.argsort(turn.to_numpy(), kind="stable")]


def _seconded(
    assessment: Assessment, rows: np.ndarray, rivals: np.ndarray, names: list[str]
) -> np.ndarray:
    """For each row, in words, the trusted second opinions that choose its rival."""
    words = np.full(len(rows), "", dtype=object)
    for opinion in assessment.opinions:
        if opinion.subject == Subject.LABELS and not assessment.weighed(opinion).unused_as:
            chances = assessment.chances(opinion)[rows]
            agrees = chances[np.arange(len(rows)), rivals] == chances.max(axis=1, initial=0)
            said = [f" The second opinion “{opinion.name}” chooses {name}." for name in names]
            words[agrees] += np.array(said, dtype=object)[rivals[agrees]]
    return words


def _reason(item: Any, assessment: Assessment, names: list[str]) -> str:
    """In words that claim no more than the data shows."""
    duplicates, label, rival = assessment.duplicates, names[item.label], names[item.rival]
    anchoring = f" It is the anchor of {item.followers:,} other posts." * (item.followers > 1)
    if duplicates.copies[item.row]:
        return duplicates.describe(item.row) + anchoring
    support = _support(duplicates.counts[item.row, item.label], item.votes)
    words = f"{support} {label}, {_models_view(item, assessment, label, rival)}."
    if item.bias > NOTABLE_BIAS * item.votes:
        who = "annotator picks" if item.votes == 1 else "annotators pick"
        words += f" Its {who} {label} more readily than others do."
    if item.twin_label >= 0:
        words += f" A near-duplicate is labelled {names[item.twin_label]}."
    elif item.alike:
        verb = "is" if item.alike == 1 else "are"
        words += f" {item.alike} of its {assessment.nearest.shape[1]} nearest posts {verb} {rival}."
    return words + item.seconded + anchoring


def _models_view(item: Any, assessment: Assessment, label: str, rival: str) -> str:
    if not assessment.skilled:
        return "and in this dataset the text does not tell the labels apart"
    if item.checked and item.votes > 1:
        expected = assessment.shares[item.row]
        joint = "but" if expected[item.rival] > expected[item.label] else "and"
        share = f"{min(expected[item.rival], 0.99):.0%}"
        return f"{joint} from the text the model expects {share} of annotators to choose {rival}"
    if item.ratio <= 1:
        return f"and it reads like other posts labelled {label}"
    return f"but it reads {'far ' * (item.ratio >= noise.BLATANT)}more like posts labelled {rival}"


def _support(votes: int, total: int) -> str:
    if votes == total:
        return "Its only vote is" if total == 1 else f"All {total} votes are"
    return f"{votes} of {total} votes {'is' if votes == 1 else 'are'}"


QUEUE = Queue(
    name="errors",
    title="Likely wrong labels",
    question="Would a larger panel choose another label?",
    when_empty="Finding wrong labels needs several posts, with two or more labels among them.",
    score=score,
    calibration=check,
    score_means="chance that the label is wrong",
    post_score=PostScore(
        column="error_score",
        flag_column="flagged",
        title="Wrong label",
        help="The chance that a panel over twice as large would choose another label.",
    ),
    directed=True,
)
