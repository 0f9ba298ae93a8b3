"""What every reader yields, whatever the file's format."""

import hashlib
from dataclasses import dataclass

import pandas as pd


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
            digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
        return digest.hexdigest()
