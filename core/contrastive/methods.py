"""A method is a choice of positives and a loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from relook.core.choices import Anchor, Method
from relook.core.contrastive.recipe import Recipe
from relook.core.dataset.votes import leading
from relook.core.semantics.clusters import cluster_within_labels

CANDIDATES = {Anchor.CENTROID: 1, Anchor.NEAREST_3: 3, Anchor.NEAREST_5: 5}


@dataclass(frozen=True)
class Posts:
    """Posts to learn from. Each of the three fields after the shares is there if it is read."""

    texts: np.ndarray
    shares: np.ndarray  # the share of each post's votes that each label has
    vectors: np.ndarray | None = None  # from the frozen sentence encoder
    paraphrases: np.ndarray | None = None
    implications: np.ndarray | None = None  # a list of texts for each post
    values: np.ndarray | None = None  # of an ordered question's labels

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: np.ndarray) -> Posts:
        by_post = (vars(self) | {"values": None}).items()
        fields = {name: field[rows] for name, field in by_post if field is not None}
        return Posts(**fields, values=self.values)

    @property
    def labels(self) -> np.ndarray:
        """The majority label, or -1 for a tie; on a scale, the median."""
        return leading(self.shares, self.values)


@dataclass(frozen=True)
class Positives:
    """In each step a post draws one of its choices. Posts of one group share their positives."""

    texts: Sequence[str]
    choices: Sequence[Sequence[int]]
    groups: np.ndarray | None = None  # if none, posts that drew the same text form a group

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        choices = [self.choices[row] for row in rows]
        drawn = np.array([own[int(rng.integers(len(own)))] for own in choices])
        return drawn, drawn if self.groups is None else self.groups[rows]


def _paraphrase(posts: Posts, recipe: Recipe) -> Positives:
    assert posts.paraphrases is not None
    return _among([[text] for text in posts.paraphrases])


def _implication(posts: Posts, recipe: Recipe) -> Positives:
    assert posts.paraphrases is not None and posts.implications is not None
    pairs = zip(posts.implications, posts.paraphrases, strict=True)
    return _among([written or [paraphrase] for written, paraphrase in pairs])


def _among(texts: list[list[str]]) -> Positives:
    numbers: dict[str, int] = {}
    choices = [[numbers.setdefault(text, len(numbers)) for text in own] for own in texts]
    return Positives(list(numbers), choices)


def _anchor(posts: Posts, recipe: Recipe) -> Positives:
    assert posts.vectors is not None
    clusters = cluster_within_labels(
        posts.vectors, posts.labels, recipe.clusters, recipe.seed, posts_per_cluster=1
    )
    choices: Sequence[Sequence[int]] = [range(len(posts))] * len(posts)
    if recipe.anchor != Anchor.RANDOM:
        nearest = clusters.central(CANDIDATES[Anchor(recipe.anchor)])
        choices = [nearest[cluster] for cluster in clusters.membership]
    return Positives(posts.texts.tolist(), choices, clusters.membership)


# InfoNCE finds its positives inside the batch, and plain cross-entropy has none.
POSITIVES: dict[str, Callable[[Posts, Recipe], Positives]] = {
    Method.AUGCON: _paraphrase,
    Method.IMPCON: _implication,
    Method.SHAREDCON: _anchor,
}
