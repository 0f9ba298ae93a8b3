"""The map of the sentence encoder's space."""

import numpy as np
import pandas as pd

from relook.core.semantics.layout import lay_out
from relook.core.store import datasets
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded


def run(context: RunContext) -> None:
    posts = datasets.load(context.dataset).posts
    vectors = embedded(context, context.settings["encoder"], posts.text.tolist(), "Embedding posts")
    context.publish({}, coordinates=coordinates(context, posts.index, vectors))


def coordinates(context: RunContext, post_ids: pd.Index, vectors: np.ndarray) -> pd.DataFrame:
    context.stage("Laying out the map (the first one after installing takes a minute or two)")
    spots = lay_out(vectors, context.settings["seed"])
    return pd.DataFrame(spots, post_ids, ["x", "y"]).reset_index()
