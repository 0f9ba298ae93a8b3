"""A run's embeddings and neighbours, reusing what the workspace already holds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.encoders.language import ENGLISH_FROM, english_share
from relook.core.encoders.models import QUICK_ENCODER, SMALL_MULTILINGUAL, Pretrained, find_model
from relook.core.progress import part
from relook.core.semantics.graph import Graph
from relook.core.signals.folds import Examples
from relook.core.store import embeddings, results, runs
from relook.jobs.context import RunContext
from relook.jobs.devices import quick_encoder, use_cpu, use_torch

REGROWN = 1.05
# Texts that are stored at once. A run that gives way to others loses only its last piece.
PIECE, PIECE_IF_UNASKED = 100_000, 2_000


def pinned(context: RunContext, name: str) -> Pretrained:
    """At the revision that the run has recorded, which for a fold is its training's."""
    model = find_model(name)
    revision = context.provenance["models"].setdefault(model.name, model.revision)
    return replace(model, revision=revision)


def in_english(context: RunContext, texts: list[str]) -> bool:
    """Judged anew only once the dataset has grown, since loading the detector takes a while."""
    known = [run.provenance or {} for run in runs.of_dataset(context.dataset)]
    verdict = next((one["english"] for one in reversed(known) if "english" in one), None)
    if not verdict or len(texts) > REGROWN * verdict["posts"]:
        verdict = {"share": english_share(texts), "posts": len(texts)}
    context.record(english=verdict)
    return verdict["share"] >= ENGLISH_FROM


def sentence_encoder(context: RunContext, chosen: str | None, texts: list[str]) -> str:
    """The user's choice, else the default for the language of the dataset's `texts`."""
    name = chosen or (quick_encoder(context) if in_english(context, texts) else SMALL_MULTILINGUAL)
    context.record(sentence_encoder=name, encoder_chosen=bool(chosen))
    return name


def space_of(model: Pretrained) -> str:
    """The name under which its vectors of whole posts are kept.

    Under the model's name alone, a workspace may hold vectors of posts that were cut off at the
    limit. Its older runs go on reading those.
    """
    return f"{model} whole"


def embedded(
    context: RunContext, encoder: str, texts: list[str], stage: str, eight_bit: bool = False
) -> np.ndarray:
    """`eight_bit` rounds an uncased BERT's weights, and keeps its vectors apart from the usual."""
    model = pinned(context, encoder)
    rounded = " 8-bit" * eight_bit

    def embed_new(new: list[str]) -> Iterator[np.ndarray]:
        progress = context.stage(stage)
        # Imported here, because most scans can do without torch.
        if eight_bit or model.name == QUICK_ENCODER:
            from relook.core.encoders.quick_embeddings import embed

            use_cpu(context)
        else:
            from relook.core.encoders.embeddings import embed

            use_torch(context)
        step = PIECE_IF_UNASKED if context.run.is_unasked else PIECE
        for start in range(0, len(new), step):
            some = new[start : start + step]
            share = part(progress, start / len(new), (start + len(some)) / len(new))
            yield embed(
                model, some, share, embeddings.stored(context.workspace, f"{model}{rounded}", some)
            )

    vectors = embeddings.cached(context.workspace, space_of(model) + rounded, texts, embed_new)
    use_cpu(context)
    return vectors


def neighbour_graph(
    context: RunContext, encoder: str, snapshot: Snapshot, examples: Examples, vectors: np.ndarray
) -> Graph:
    """Starting from the last published one, if that is of the same embeddings."""
    context.stage("Finding neighbours")
    context.record(space=space_of(pinned(context, encoder)))
    last, known = runs.scoring_run(context.dataset), None
    if last and context.has_space_of(last):
        nearest, post_ids = results.nearest(context.workspace, last), snapshot.posts.index
        # It may have seen a later import, if another worker overtook this one.
        if (rows := post_ids.get_indexer(nearest.index)).min() >= 0:
            known = pd.DataFrame(
                {place: post_ids.get_indexer(ids) for place, ids in nearest.items()}, rows
            )
    return Graph.of(vectors, examples.copies, known)
