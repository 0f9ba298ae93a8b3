"""Embedding texts for a run, through the workspace's cache."""

import numpy as np

from relook.core.models import Pretrained, find_model
from relook.core.store import embeddings
from relook.jobs.context import RunContext


def pinned(context: RunContext, name: str) -> Pretrained:
    model = find_model(name)
    context.provenance["models"][model.name] = model.revision
    return model


def embedded(context: RunContext, encoder: str, texts: list[str], stage: str) -> np.ndarray:
    model = pinned(context, encoder)

    def embed_new(new: list[str]) -> np.ndarray:
        progress = context.stage(stage)
        # Imported here, because a run with nothing new to embed can do without torch.
        from relook.core.semantics.embeddings import embed

        return embed(model, new, progress)

    return embeddings.cached(context.workspace, str(model), texts, embed_new)
