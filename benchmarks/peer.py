"""What a user would script with cleanlab. `python peer.py VOTES.csv` is the whole of its scan."""

import sys
from contextlib import redirect_stdout
from functools import cache

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator
from cleanlab.rank import get_label_quality_scores
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict


def embed(texts: pd.Series) -> np.ndarray:
    return _encode(tuple(texts))


@cache
def _encode(texts: tuple[str, ...]) -> np.ndarray:
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(list(texts))


def chances(labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    model, folds = (
        LogisticRegression(max_iter=1000),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    return cross_val_predict(model, vectors, labels, cv=folds, method="predict_proba")


def label_quality(
    votes: pd.DataFrame, vectors: np.ndarray, opinion: pd.DataFrame | None = None
) -> pd.Series:
    """Self-confidence for single votes, and CROWDLAB for several. By post.

    Where an `opinion` has chances, by id and label, it gets the mean of those and its own.
    """
    codes, names = pd.factorize(votes.label)
    votes, ids = votes.assign(label=codes), votes.id.unique()
    labels = pd.crosstab(votes.id, votes.label).idxmax(axis=1)[ids].to_numpy()
    predicted = chances(labels, vectors)
    if opinion is not None:
        second = opinion.reindex(ids)[names].to_numpy()
        predicted = np.where(np.isnan(second), predicted, (predicted + second) / 2)
    if len(votes) == len(ids):
        return pd.Series(get_label_quality_scores(labels, predicted), ids)
    wide = votes.pivot(index="id", columns="annotator", values="label").loc[ids]
    found = get_label_quality_multiannotator(
        wide.to_numpy(float),
        predicted,
        consensus_method="majority_vote",
        return_detailed_quality=False,
        return_annotator_stats=False,
        verbose=False,
    )
    return pd.Series(found["label_quality"].consensus_quality_score.to_numpy(), ids)


def active_lab(votes: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """Lowest first is its order for more votes. Posts and labels are numbered from 0."""
    labels = pd.crosstab(votes.post, votes.label).idxmax(axis=1).to_numpy()
    wide = votes.pivot(index="post", columns="annotator", values="label").to_numpy(float)
    with redirect_stdout(None):  # it lists every annotator who shares no post
        return get_active_learning_scores(wide, chances(labels, vectors))[0]


def label_issues(labels: pd.Series, vectors: np.ndarray) -> np.ndarray:
    codes = pd.factorize(labels)[0]
    return find_label_issues(codes, chances(codes, vectors), n_jobs=1)


if __name__ == "__main__":
    import umap

    votes = pd.read_csv(sys.argv[1])
    vectors = embed(votes.drop_duplicates("id").text)
    label_quality(votes, vectors)
    KMeans(50, random_state=0).fit(vectors)
    umap.UMAP().fit_transform(vectors)
