"""How badly an implication fits a post.

No file says which implications are wrong, so a classifier learns to tell the real pairs from
shuffled ones, on features that compare an implication with a post.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils import gen_batches

from relook.core.dataset.words import words_of
from relook.core.progress import Progress
from relook.core.semantics.neighbours import nearest
from relook.core.signals.folds import Examples, cross_fit

ASSUMED_WRONG = 0.1  # turns the classifier's even odds into those of a real dataset
SHUFFLES = 2
CROWD = 3000
STOCK = 0.003  # of all implications
MOST_FITTED = 20_000
BLOCK = 10_000


def regress(examples: Examples, features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Out of fold."""

    def predict(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        model = Ridge(alpha=5, copy_X=False).fit(features[fitted], targets[fitted])
        return model.predict(features[held]).reshape(len(held), -1)

    found = cross_fit(examples, predict, targets.shape[1], dtype=np.float32)
    return np.nan_to_num(found, copy=False)


class Misfit:
    """A row pairs a post (`examples`, `posts`) with an implication (`texts`, `vectors`)."""

    def __init__(
        self,
        examples: Examples,
        posts: np.ndarray,
        texts: list[str],
        vectors: np.ndarray,
        seed: int,
    ) -> None:
        self.examples = examples
        # Centred, because all implications of a dataset resemble each other, as do its posts.
        self.posts, centred = (_unit(v - v[examples.fitted].mean(axis=0)) for v in (posts, vectors))
        whitening = _whitening(self.posts, centred)
        white_posts, white = (_unit(v @ whitening) for v in (self.posts, centred))
        # By feature, the vectors of posts and of implications that it compares.
        self.compared = {
            "meaning": (posts, vectors),
            "centred": (self.posts, centred),
            "usual": (_unit(regress(examples, self.posts, white)), white),
            "usual_post": (white_posts, _unit(regress(examples, centred, white_posts))),
            "others": (_unit(_sums_of_others(centred, examples.groups)), centred),
        }
        self.post_reach = _reach(self.posts, centred)
        self.reach = _reach(centred, self.posts)

        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, binary=True
        )
        words: Any = TfidfTransformer().fit_transform(hasher.transform([*examples.texts, *texts]))
        self.post_words, self.words = words[: len(texts)], words[len(texts) :]

        # A stock phrase from the guideline says another kind of thing than a post's other ones.
        self.wording = pd.factorize(pd.Series([" ".join(words_of(text)) for text in texts]))[0]
        self.is_stock = np.bincount(self.wording)[self.wording] >= max(10, STOCK * len(texts))
        self.has_others = pd.Index(examples.groups).duplicated(keep=False) & ~self.is_stock

        rows, rng = np.arange(len(texts)), np.random.default_rng(seed)
        orders = [rows, *(rng.permutation(rows) for _ in range(SHUFFLES))]
        self.real, *self.shuffled = (self._features(rows, order) for order in orders)

    def scores(self) -> np.ndarray:
        """Where a post has other implications, agreeing with those counts as much as all else."""
        odds = self._cross_fit(self.real.columns.drop("others"), np.ones_like(self.has_others))
        consensus = self._cross_fit(["others"], self.has_others)
        odds = np.where(self.has_others & np.isfinite(consensus), (odds + consensus) / 2, odds)
        odds = np.nan_to_num(odds)
        # A stock phrase is too general to match any post closely, so it has its own standard.
        excess = pd.Series(odds).groupby(self.wording).transform("median") - np.median(odds)
        return expit(odds - self.is_stock * np.maximum(excess.to_numpy(), 0) + logit(ASSUMED_WRONG))

    def of_pairs(self, posts: np.ndarray, implications: np.ndarray) -> np.ndarray:
        """Scores for some rows' posts with other rows' implications."""
        columns = self.real.columns.drop("others")
        model = self._fit(columns, np.flatnonzero(self.examples.fitted))
        odds = model.decision_function(self._features(posts, implications)[columns])
        return expit(odds + logit(ASSUMED_WRONG))

    def reasons(self) -> list[str]:
        closer = (1 - self.real.rank(pct=True)).clip(upper=0.99)
        unlike_others = self.has_others & (self.real.others < 0.1)
        return [
            f"{meaning:.0%} of implications are closer in meaning to their post, and {usual:.0%} "
            "are more like what similar posts imply."
            + (" It is unlike the post's other implications." if unlike else "")
            for meaning, usual, unlike in zip(
                closer.meaning, closer.usual, unlike_others, strict=True
            )
        ]

    def _cross_fit(self, columns: Any, among: np.ndarray) -> np.ndarray:
        def judge(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
            if not among[fitted].any():
                return np.full((len(held), 1), np.nan)
            model = self._fit(columns, fitted[among[fitted]])
            return model.decision_function(self.real[columns].iloc[held])[:, None]

        return cross_fit(self.examples, judge, 1)[:, 0]

    def _fit(self, columns: Any, rows: np.ndarray) -> Any:
        rows = rows[:: len(rows) // MOST_FITTED + 1]
        features = pd.concat([pairs[columns].iloc[rows] for pairs in (self.real, *self.shuffled)])
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        return model.fit(features, np.arange(len(features)) >= len(rows))

    def _features(self, posts: np.ndarray, implications: np.ndarray) -> pd.DataFrame:
        def compared(some: slice) -> pd.DataFrame:
            own, other = posts[some], implications[some]
            overlap = self.post_words[own].multiply(self.words[other]).sum(axis=1)
            return pd.DataFrame(
                {n: np.einsum("pd,pd->p", a[own], b[other]) for n, (a, b) in self.compared.items()}
            ).assign(
                wording=np.sqrt(np.asarray(overlap).ravel()),
                post_reach=self.post_reach[own],
                reach=self.reach[other],
            )

        return pd.concat(map(compared, gen_batches(len(posts), BLOCK)), ignore_index=True)


def _unit(vectors: np.ndarray) -> np.ndarray:
    """In place."""
    return normalize(vectors, copy=False)


def _sums_of_others(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    _, group = np.unique(groups, return_inverse=True)
    members = csr_array((np.ones(len(group), vectors.dtype), (group, np.arange(len(group)))))
    sums = (members @ vectors)[group]
    sums -= vectors
    return sums


def _whitening(*sets: np.ndarray) -> np.ndarray:
    """The main directions only say which group is meant. Damping them lets the claim show."""
    variances, directions = np.linalg.eigh(sum(v.T @ v for v in sets) / sum(map(len, sets)))
    return directions / np.sqrt(variances + variances.mean() / 2 + 1e-6)


def _reach(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How near its best matches are: what is close to everything needs to be closer still."""
    return nearest(vectors, others[:: len(others) // CROWD + 1], 10)[1].mean(axis=1)
