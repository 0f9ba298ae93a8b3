"""The loss of a batch: λ · cross-entropy on its posts + (1 - λ) · the method's contrastive loss."""

import numpy as np
import torch
from torch import Tensor

from relook.core.choices import Method
from relook.core.contrastive import losses
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import POSITIVES, Posts
from relook.core.contrastive.recipe import Recipe
from relook.core.encoders.device import moved


class Objective:
    def __init__(self, encoder: Encoder, posts: Posts, recipe: Recipe) -> None:
        self.encoder, self.recipe, self.labels = encoder, recipe, posts.labels
        hard = np.eye(posts.shares.shape[1])[self.labels]
        self.targets = (posts.shares if recipe.soft_labels else hard).astype(np.float32)
        self.tokens = encoder.tokenize(posts.texts.tolist())
        choose = POSITIVES.get(recipe.method)
        self.positives = choose and choose(posts, recipe)
        self.positive_tokens = encoder.tokenize(self.positives.texts if self.positives else [])
        self.remembers = recipe.method == Method.SHAREDCON and not recipe.anchor_gradients
        self.remembered: dict[int, Tensor] = {}

    @property
    def words(self) -> np.ndarray:
        return np.unique(np.concatenate(self.tokens + self.positive_tokens))

    def __call__(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The loss, and its cross-entropy part."""
        device, tokens = self.encoder.device, [self.tokens[row] for row in rows]
        if self.positives:
            drawn, groups = self.positives.draw(rows, rng)
            # Each positive is encoded once, however many posts drew it.
            distinct, places = np.unique(drawn, return_inverse=True)
            if self.remembers:
                others = self._remembered(distinct.tolist())
                logits, vectors = self.encoder(tokens)
            else:
                logits, both = self.encoder(tokens + [self.positive_tokens[n] for n in distinct])
                logits, vectors, others = logits[: len(rows)], both[: len(rows)], both[len(rows) :]
            others = others[moved(places, device)]
            contrast = losses.paired(
                vectors, others, moved(groups, device), self.recipe.temperature
            )
        else:
            logits, vectors = self.encoder(tokens)
            contrast = self._within_batch(self.labels[rows], vectors)
        entropy = torch.nn.functional.cross_entropy(logits, moved(self.targets[rows], device))
        return self.recipe.ce_weight * entropy + (1 - self.recipe.ce_weight) * contrast, entropy

    def _within_batch(self, labels: np.ndarray, vectors: Tensor) -> Tensor:
        if self.recipe.method != Method.INFONCE:
            return vectors.new_zeros(())
        # A tie has no label to share with a positive or to set against a negative.
        untied, device = np.flatnonzero(labels >= 0), vectors.device
        return losses.infonce(
            vectors[moved(untied, device)], moved(labels[untied], device), self.recipe.temperature
        )

    def _remembered(self, wanted: list[int]) -> Tensor:
        """Anchors as they were a few steps ago, without gradient."""
        if new := [number for number in wanted if number not in self.remembered]:
            vectors = self.encoder.read([self.positive_tokens[n] for n in new]).vectors
            self.remembered.update(zip(new, moved(vectors, self.encoder.device), strict=True))
            self.encoder.train()
        return torch.stack([self.remembered[number] for number in wanted])
