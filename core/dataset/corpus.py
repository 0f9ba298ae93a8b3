"""What every reader yields, whatever the file's format."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.dataset.questions import Answered, Question


class Additions(NamedTuple):
    """A corpus's rows on stored posts, with a post_id in place of each key."""

    fields: pd.DataFrame
    votes: pd.DataFrame
    implications: pd.DataFrame


@dataclass(frozen=True)
class Corpus:
    """Every cell is text, and an empty string means that there is none.

    posts: key, text, context, split, metadata, has_text (whether the file gave it)
    votes: key, question (its name), annotator, label, metadata. Each row with no annotator is a
        separate voter's. Several answers are one label, as `questions.answer_of` joins them.
    implications: key, text, target, author
    """

    posts: pd.DataFrame
    votes: pd.DataFrame
    implications: pd.DataFrame
    questions: Sequence[Question]  # that its votes answer; one that the dataset has, as it has it

    @property
    def answered(self) -> Answered:
        labels = self.votes.groupby("question").label.unique()
        return {
            one: one.labels_in(labels[one.name]) for one in self.questions if one.name in labels
        }

    def digest(self) -> str:
        """Identify the content, so that a second import of it can be recognised."""
        digest = hashlib.sha256()
        for frame in (self.posts.drop(columns="has_text"), self.votes, self.implications):
            hashes = pd.util.hash_pandas_object(frame, index=False, categorize=False)
            digest.update(hashes.to_numpy().tobytes())
        return digest.hexdigest()

    def on_posts(self, post_ids: pd.Series, adds: bool) -> Additions:
        """Its rows whose key has a post_id.

        With `adds`, unnamed votes join those that a post has, and otherwise replace them.
        """
        votes = self.votes.assign(adds=((self.votes.annotator == "") & adds).astype("int64"))
        frames = []
        for rows in (self.posts.drop(columns="text"), votes, self.implications):
            places = pc.index_in(_arrow(rows.key), _arrow(post_ids.index)).fill_null(-1).to_numpy()
            known = rows[places >= 0].drop(columns="key")
            frames.append(known.assign(post_id=post_ids.to_numpy()[places[places >= 0]]))
        return Additions(*frames)


@dataclass(frozen=True)
class Existing:
    """What a dataset already holds, which an import has to fit in with."""

    texts: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))  # by key
    post_ids: pd.Series = field(default_factory=lambda: pd.Series(dtype="int64"))  # by key
    # Those that have votes, in their order, each with its labels or options.
    questions: Mapping[Question, Sequence[str]] = field(default_factory=dict)
    annotators: Sequence[str] = ()
    readings: Sequence[dict[str, Any]] = ()  # of its imports, oldest first


def found_in(texts: pd.Series | pd.Index, others: pd.Series | pd.Index) -> np.ndarray:
    """Like `isin`, which takes seconds for each million of `others`."""
    return np.asarray(pc.is_in(_arrow(texts), _arrow(others)))


def _arrow(texts: pd.Series | pd.Index) -> pa.Array:
    return pa.array(texts.astype("str"), pa.large_string())
