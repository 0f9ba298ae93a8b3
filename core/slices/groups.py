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
    votes = pd.DataFrame(
        {
            "post": current.rows(voters.post_id),
            "person": groups.index.get_indexer(voters.annotator.cat.categories)[
                voters.annotator.cat.codes
            ],
            "label": measures.index.get_indexer(voters.label.cat.categories)[
                voters.label.cat.codes
            ],
        }
    ).query("person >= 0")
    by_topic = votes.groupby(topics[votes.post])
    scopes = [(None, votes), *((topic, own) for topic, own in by_topic if topic)]
    found = [
        {"group": group, "topic": topic} | row
        for topic, own in scopes
        for group in groups.cat.categories
        for row in _compared(own, (groups == group).to_numpy(), measures, smallest)
    ]
    rows = pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS)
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
    """On the posts that have votes from both sides."""
    post = pd.factorize(votes.post)[0]
    mix = _means(post, is_member[votes.person])[post]
    shared = (mix > 0) & (mix < 1)
    post, (person, people) = pd.factorize(post[shared])[0], pd.factorize(votes.person[shared])
    inside, sizes = is_member[people], np.bincount(person)
    if min(inside.sum(), (~inside).sum()) < smallest:
        return
    weights = sizes / (sizes + HALF_WEIGHT)
    weights /= np.where(inside, weights[inside].sum(), weights[~inside].sum())
    contrast, ours = np.where(inside, weights, -weights), inside[person]
    # A vote is part of the mean that it is measured from, so leans show only part of a difference.
    shown = contrast @ _means(person, ours - mix[shared])
    for (measure, label), worth in measures.items():
        values = worth.to_numpy()[votes.label[shared]]
        gaps = values - _means(post, values)[post]
        noise = gaps @ gaps / (len(gaps) - post.max() - 1)
        leans = _means(person, gaps)
        error, freedom = _error(leans, weights, inside)
        # A few people can agree by luck, and their votes' own noise is the least that there is.
        chance = (contrast / sizes)[person]
        error = max(error, (noise * ((chance - _means(post, chance)[post]) ** 2).sum()) ** 0.5)
        difference, margin = contrast @ leans, stdtrit(freedom, 1 - LEVEL / 2) * error
        difference, low, high = (difference + np.array([0, -margin, margin])) / shown
        yield {
            "measure": measure,
            "label": label,
            "people": inside.sum(),
            "other_people": (~inside).sum(),
            "posts": post.max() + 1,
            "rate": _means(post[ours], values[ours]).mean(),
            "others_rate": _means(post[~ours], values[~ours]).mean(),
            **dict(
                zip(
                    ("difference", "low", "high"),
                    np.clip([difference, low, high], -1, 1),
                    strict=True,
                )
            ),
            "p_value": 2 * stdtr(freedom, -abs(contrast @ leans) / error) if error > 1e-9 else 1.0,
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
    pooled = max(variances @ freedoms / freedoms.sum(), 1e-24)
    parts = np.maximum(variances, pooled) / sizes
    return parts.sum() ** 0.5, parts.sum() ** 2 / (parts**2 / freedoms).sum()


def _means(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(codes, values) / np.bincount(codes)
