"""Whether groups of annotators vote differently on the same posts. The unit is the person.

Each person has one number, their lean: how far their votes lie above the mean vote on the same
posts. Groups' leans are compared by a t test. Permuting people would assume less, but three
against three can be parted in only ten ways, so that its p-value could never be under 0.1.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from relook.core.dataset.ratings import places
from relook.core.review.current_labels import CurrentLabels
from relook.core.slices.rates import LABEL, RATING

HALF_WEIGHT = 10  # votes, with which a person counts half as much as one with very many
LEVEL = 0.05
COLUMNS = {"group": "str", "topic": "Int64", "measure": "str", "label": "str"}
COLUMNS |= dict.fromkeys(["people", "other_people", "posts"], "int64")
COLUMNS |= dict.fromkeys(["rate", "others_rate", "difference", "low", "high", "p_value"], "float64")


def table(
    current: CurrentLabels, groups: pd.Series, topics: np.ndarray, smallest: int
) -> pd.DataFrame:
    """Each group against the others, on all posts and then within each topic.

    `groups` is by annotator, and `topics` has each post's, or 0. A comparison with fewer than
    `smallest` people on either side is left out.
    """
    voters, measures = current.index("voters"), _measures(current)
    person = groups.index.get_indexer(voters.annotator.cat.categories)[voters.annotator.cat.codes]
    label = measures.index.get_indexer(voters.label.cat.categories)[voters.label.cat.codes]
    votes = pd.DataFrame({"post": current.rows(voters.post_id), "person": person, "label": label})
    votes = votes[votes.person >= 0]
    votes = votes[votes.post.duplicated(keep=False)]
    by_topic = votes.groupby(topics[votes.post])
    scopes = [(None, votes), *((topic, own) for topic, own in by_topic if topic)]
    scopes = [(topic, own.assign(post=pd.factorize(own.post)[0])) for topic, own in scopes]
    records = [
        {"group": group, "topic": topic} | row
        for topic, own in scopes
        for group in groups.cat.categories
        for row in _compared(own, (groups == group).to_numpy(), measures, smallest)
    ]
    rows = pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)
    # Of two groups or two labels, the second only mirrors the first.
    mirrors = (2 if groups.nunique() == 2 else 1) * (2 if measures.shape[1] == 2 else 1)
    tests = rows.groupby(rows.topic.isna()).group.transform("size") / mirrors
    # Bonferroni's, with half of the risk spent on all posts and half on the many topics.
    p_value = np.minimum(rows.p_value * 2 * tests, 1)
    return rows.assign(p_value=p_value, differs=(p_value < LEVEL).astype(int))


def _measures(current: CurrentLabels) -> pd.DataFrame:
    """Labels x (measure, label): what a vote for each label counts as."""
    labels, values = list(current.labels), current.values
    if values is not None:
        return pd.DataFrame({(RATING, ""): places(values)}, labels)
    return pd.DataFrame(np.eye(len(labels)), labels, pd.MultiIndex.from_product([[LABEL], labels]))


def _compared(
    votes: pd.DataFrame, is_member: np.ndarray, measures: pd.DataFrame, smallest: int
) -> Iterator[dict[str, object]]:
    """Of the people who share a post with the other side.

    Leans come from all of their posts. On the shared ones alone, one busy and strict member would
    make everyone outside the group seem mild, and would so be counted many times.
    """
    post, person, label = (votes[name].to_numpy() for name in ("post", "person", "label"))
    ours = is_member[person]
    mix = _means(post, ours)[post]
    shared = (mix > 0) & (mix < 1)
    people = np.unique(person[shared])
    inside = is_member[people]
    if min(inside.sum(), (~inside).sum()) < smallest:
        return
    sizes = np.bincount(person)[people]
    weights = sizes / (sizes + HALF_WEIGHT)
    weights /= np.where(inside, weights[inside].sum(), weights[~inside].sum())
    contrast = np.where(inside, weights, -weights)
    # A vote is part of the mean that it is measured from, so leans show only part of a difference.
    shown = contrast @ _means(person, ours - mix)[people]
    pulls = np.bincount(people, contrast / sizes, len(is_member))[person]
    pulls -= _means(post, pulls)[post]
    for (measure, name), worth in measures.items():
        values = worth.to_numpy()[label]
        gaps = values - _means(post, values)[post]
        leans = _means(person, gaps)[people]
        error, freedom = _error(leans, weights, inside)
        # A few people can agree by luck, and their votes' own noise is the least that there is.
        noise = gaps @ gaps / (len(gaps) - post.max() - 1)
        error, gap = max(error, (noise * pulls @ pulls) ** 0.5), contrast @ leans
        margin = stdtrit(freedom, 1 - LEVEL / 2) * error
        difference, low, high = np.clip(np.array([gap, gap - margin, gap + margin]) / shown, -1, 1)
        theirs, others = (
            _means(post[side], values[side])[np.bincount(post[side]) > 0]
            for side in (shared & ours, shared & ~ours)
        )
        yield {
            "measure": measure,
            "label": name,
            "people": inside.sum(),
            "other_people": (~inside).sum(),
            "posts": len(theirs),
            "rate": theirs.mean(),
            "others_rate": others.mean(),
            "difference": difference,
            "low": low,
            "high": high,
            "p_value": 2 * stdtr(freedom, -abs(gap) / error),
        }


def _error(leans: np.ndarray, weights: np.ndarray, inside: np.ndarray) -> tuple[float, float]:
    """Of the difference between two weighted means, with Welch's degrees of freedom.

    No side is taken to vary less than both do together, as a small one often seems to.
    """
    sizes, variances = np.empty((2, 2))
    for place, side in enumerate((inside, ~inside)):
        own, weight = leans[side], weights[side]
        sizes[place] = 1 / (weight @ weight)
        variances[place] = sizes[place] * (weight**2 / (1 - weight)) @ (own - weight @ own) ** 2
    freedoms = np.maximum(sizes - 1, 1)
    pooled = max(variances @ freedoms / freedoms.sum(), 1e-18)
    parts = np.maximum(variances, pooled) / sizes
    return parts.sum() ** 0.5, parts.sum() ** 2 / (parts**2 / freedoms).sum()


def _means(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)
