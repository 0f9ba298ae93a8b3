"""Fine-tuning as a signal: one model a fold, each scoring only the posts that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from relook.core.choices import Method
from relook.core.contrastive.attribution import word_pulls
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.neighbourhood import DOMAIN_SPECIFIC, GENERAL, Pool
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import History, train
from relook.core.progress import Progress, part, silent
from relook.core.signals.folds import Examples, cross_fit, fold_rows
from relook.core.signals.highlights import SPLIT, Explainer, words
from relook.core.signals.signal import GRADIENTS, NEIGHBOURHOOD, About, Signal
from relook.core.signals.splits import validation_mask

FOLDS = 3
EXPLAINED = 50  # posts at the top of each queue
READING_COST = 0.3  # of a training step on the same posts; it only paces the progress bar


@dataclass(frozen=True)
class FineTuning:
    examples: Examples
    posts: Posts  # one for each fitted example
    is_dev: np.ndarray
    recipe: Recipe
    start: Encoder
    checkpoints: Path

    def folds(self) -> list[np.ndarray]:
        """The rows that each fold's model is fitted on."""
        return [fitted for fitted, _ in fold_rows(self.examples, FOLDS).values()]

    def fit(self, rows: np.ndarray, progress: Progress = silent) -> tuple[Encoder, History]:
        places = self.examples.fitted.cumsum() - 1
        training, validation = (self.posts[places[some]] for some in self._divided(rows))
        return train(self.start, training, validation, self.recipe, progress, self.checkpoints)

    def signals(
        self,
        borrowed: Examples | None,
        progress: Progress = silent,
        before_fold: Callable[[int], None] = lambda fold: None,
    ) -> tuple[list[Signal], Explainer]:
        """`borrowed` holds other datasets' posts, as further neighbours."""
        examples, name = self.examples, self.recipe.method
        tokens = self.start.tokenize(examples.texts)
        with_vote = name == Method.INFONCE and bool(examples.can_learn_disagreement or borrowed)

        judges: dict[int, Encoder] = {}
        numbers = count()  # in the order of `folds`

        def score(fitted: np.ndarray, held: np.ndarray, progress: Progress) -> np.ndarray:
            before_fold(next(numbers))
            pooled = with_vote * (len(fitted) + len(borrowed.texts if borrowed else ()))
            training = len(fitted) * self.recipe.epochs
            turn = training / (training + READING_COST * (len(held) + pooled))
            encoder, _ = self.fit(fitted, part(progress, 0, turn))
            judges.update(dict.fromkeys(held.tolist(), encoder))
            reading = encoder.read(
                [tokens[row] for row in held], part(progress, turn, 1), with_vote
            )
            votes = np.full((len(held), 2), np.nan)
            if with_vote:
                pool, dev = (read_pool(encoder, examples, rows) for rows in self._divided(fitted))
                if borrowed:
                    pool += read_pool(encoder, borrowed)
                if len(pool.vectors):
                    rule = pool.search(dev, GENERAL if borrowed else DOMAIN_SPECIFIC)
                    votes = np.column_stack(pool.vote(reading.vectors, rule))
            return np.hstack([reading.probabilities, votes])

        outputs = cross_fit(examples, score, examples.counts.shape[1] + 2, FOLDS, progress)
        signals = [Signal(name, About.LABEL, outputs[:, :-2])]
        if with_vote:
            signals.append(Signal(NEIGHBOURHOOD, About.DISAGREEMENT, outputs[:, -2:]))

        def pulls(row: int, label: int) -> np.ndarray:
            if row not in judges:
                return np.zeros(len(words(examples.texts[row])))
            # A share moves by up to a quarter of its log odds.
            scale = 1 if label == SPLIT else 1 / 4
            return scale * word_pulls(judges[row], examples.texts[row], label)

        return signals, Explainer(GRADIENTS, EXPLAINED, pulls)

    def _divided(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those to train on, and those that choose the epoch."""
        validating = validation_mask(self.examples.groups[rows], self.is_dev[rows])
        return rows[~validating], rows[validating]


def read_pool(
    encoder: Encoder,
    examples: Examples,
    rows: np.ndarray | None = None,
    progress: Progress = silent,
) -> Pool:
    """Those of the posts that have several votes, as neighbours."""
    rows = np.flatnonzero(examples.repeated) if rows is None else rows[examples.repeated[rows]]
    tokens = encoder.tokenize([examples.texts[row] for row in rows])
    return Pool(encoder.read(tokens, progress, deep=True).vectors, examples.disagreed[rows])
