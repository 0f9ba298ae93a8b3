"""A method is a choice of positives and a loss."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from relook.core.choices import Method
from relook.core.contrastive import losses
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.recipe import Recipe
from relook.core.semantics.clusters import cluster_within_labels
from relook.core.standing import leading

Contrast = Callable[[np.ndarray, Tensor], Tensor]
"""The contrastive loss of a batch, given its rows of the training set and their vectors."""


@dataclass(frozen=True)
class TrainingSet:
    tokens: list[Tensor]
    shares: np.ndarray  # the share of each post's votes that each label has
    vectors: np.ndarray  # from the frozen sentence encoder

    @property
    def labels(self) -> np.ndarray:
        """The majority label, or -1 for a tie."""
        return leading(self.shares)


def _none(encoder: Encoder, posts: TrainingSet, recipe: Recipe) -> Contrast:
    return lambda rows, vectors: vectors.new_zeros(())


def _same_label(encoder: Encoder, posts: TrainingSet, recipe: Recipe) -> Contrast:
    labels = posts.labels

    def loss(rows: np.ndarray, vectors: Tensor) -> Tensor:
        # A tie has no label to share with a positive or to set against a negative.
        untied = np.flatnonzero(labels[rows] >= 0)
        targets = torch.as_tensor(labels[rows[untied]], device=vectors.device)
        return losses.infonce(vectors[untied], targets, recipe.temperature)

    return loss


def _cluster_anchor(encoder: Encoder, posts: TrainingSet, recipe: Recipe) -> Contrast:
    clusters = cluster_within_labels(posts.vectors, posts.labels, recipe.clusters, recipe.seed)
    anchors = [posts.tokens[row] for row in clusters.anchors]
    steps, remembered = count(), torch.empty(0)

    def anchor_vectors(wanted: Tensor) -> Tensor:
        nonlocal remembered
        if not recipe.anchor_refresh:
            distinct, position = wanted.unique(return_inverse=True)
            return encoder([anchors[cluster] for cluster in distinct])[position]
        if next(steps) % recipe.anchor_refresh == 0:
            remembered = torch.as_tensor(encoder.read(anchors).vectors, device=encoder.device)
            encoder.train()
        return remembered[wanted]

    def loss(rows: np.ndarray, vectors: Tensor) -> Tensor:
        own = torch.as_tensor(clusters.membership[rows])
        positives = anchor_vectors(own)
        return losses.sharedcon(vectors, positives, own.to(vectors.device), recipe.temperature)

    return loss


METHODS: dict[str, Callable[[Encoder, TrainingSet, Recipe], Contrast]] = {
    Method.CE: _none,
    Method.SHAREDCON: _cluster_anchor,
    Method.INFONCE: _same_label,
}
