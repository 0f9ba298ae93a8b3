"""Fine-tuning as a signal: one model a fold, each scoring only the posts that it never saw."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from relook.core.choices import Method
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import TrainingSet
from relook.core.contrastive.neighbourhood import neighbourhood_vote
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import train
from relook.core.device import best_device
from relook.core.flags.folds import Examples, cross_fit
from relook.core.flags.signal import About, Signal
from relook.core.models import Pretrained
from relook.core.progress import Progress, part, silent

FOLDS = 3
READING_COST = 0.3  # of a training step on the same posts; it only paces the progress bar


@dataclass(frozen=True)
class FineTuning:
    examples: Examples
    vectors: np.ndarray
    recipe: Recipe
    start: Encoder
    tokens: list[Tensor]

    @classmethod
    def prepare(
        cls, examples: Examples, vectors: np.ndarray, recipe: Recipe, model: Pretrained
    ) -> "FineTuning":
        start = Encoder(model, examples.counts.shape[1], recipe.max_tokens).to(best_device())
        return cls(examples, vectors, recipe, start, start.tokenize(examples.texts))

    def fit(self, rows: np.ndarray, progress: Progress = silent) -> tuple[Encoder, list[float]]:
        tokens = [self.tokens[row] for row in rows]
        posts = TrainingSet(tokens, self.examples.shares[rows], self.vectors[rows])
        return train(self.start, posts, self.recipe, progress)

    def signals(self, progress: Progress = silent) -> list[Signal]:
        examples, name = self.examples, self.recipe.method
        with_vote = name == Method.INFONCE and examples.can_learn_disagreement

        def score(fitted: np.ndarray, held: np.ndarray, progress: Progress) -> np.ndarray:
            pool = fitted[examples.repeated[fitted] & with_vote]
            rows = np.concatenate([held, pool])
            training = len(fitted) * self.recipe.epochs
            turn = training / (training + READING_COST * len(rows))
            encoder, _ = self.fit(fitted, part(progress, 0, turn))
            reading = encoder.read([self.tokens[row] for row in rows], part(progress, turn, 1))
            votes = np.full((len(held), 2), np.nan)
            if len(pool):
                queries, neighbours = np.split(reading.deep_vectors, [len(held)])
                vote = neighbourhood_vote(queries, neighbours, examples.split[pool])
                votes = np.column_stack([vote.share, vote.disagreement])
            return np.hstack([reading.probabilities[: len(held)], votes])

        outputs = cross_fit(examples, score, examples.counts.shape[1] + 2, FOLDS, progress)
        signals = [Signal(name, About.LABEL, outputs[:, :-2])]
        if with_vote:
            signals.append(Signal("neighbourhood vote", About.DISAGREEMENT, outputs[:, -2:]))
        return signals
