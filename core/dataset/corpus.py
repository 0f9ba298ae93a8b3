"""What every reader yields, whatever the file's format."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Corpus:
    """Every cell is text, and an empty string means that there is none.

    posts: key, text, context, split, metadata
    votes: key, annotator, label, metadata. Each row with no annotator is a separate voter's.
    implications: key, text, target, author
    """

    posts: pd.DataFrame
    votes: pd.DataFrame
    implications: pd.DataFrame

    def digest(self) -> str:
        """Identify the content, so that a second import of it can be recognised."""
        digest = hashlib.sha256()
        for frame in (self.posts, self.votes, self.implications):
            digest.update(
                pd.util.hash_pandas_object(frame, index=False, categorize=False)
                .to_numpy()
                .tobytes()
            )
        return digest.hexdigest()


@dataclass(frozen=True)
class Existing:
    """What a dataset already holds, which an import has to fit in with."""

    texts: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))  # by key
    labels: Sequence[str] = ()
    annotators: Sequence[str] = ()


def found_in(texts: pd.Series, others: pd.Series | pd.Index) -> np.ndarray:
    """Like `isin`, which takes seconds for each million of `others`."""
    own, known = (pa.array(some.astype("str"), pa.large_string()) for some in (texts, others))
    return np.asarray(pc.is_in(own, known))
