"""The map of the sentence encoder's space."""

import numpy as np
import pandas as pd

from relook.core.semantics import layout
from relook.core.semantics.graph import Graph
from relook.core.signals.folds import Examples
from relook.core.store import results, runs
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded, neighbour_graph, sentence_encoder

# A map stays as readers know it until this share of its posts came after it was laid out.
REDRAW_FROM = 0.05
OF_SPACE = ("space", "sentence_encoder", "models", "device", "device_name")  # in a provenance


def run(context: RunContext) -> None:
    last, scan = runs.latest(context.dataset, runs.Kind.MAP), runs.scoring_run(context.dataset)
    if last and scan and scan.job_id == context.run.job_id:
        context.record(**{name: (scan.provenance or {})[name] for name in OF_SPACE})
        if context.repeats(last):  # as after decisions, which move no post
            metrics = {"laid_out": (last.metrics or {})["laid_out"]}
            known = results.coordinates(context.workspace, last)
            return context.publish(metrics, coordinates=known.reset_index())
    snapshot = context.load()
    examples, post_ids = Examples.of(snapshot), snapshot.posts.index
    encoder = sentence_encoder(context, context.settings["encoder"], examples.texts)
    vectors = embedded(context, encoder, examples.texts, "Embedding posts")
    graph = neighbour_graph(context, encoder, snapshot, examples, vectors)

    seed = context.settings["seed"]
    same = last and last.settings.get("seed") == seed and context.has_space_of(last)
    laid_out = (last.metrics or {})["laid_out"] if last and same else 0
    if last and laid_out >= (1 - REDRAW_FROM) * len(post_ids):
        placed = results.coordinates(context.workspace, last).reindex(post_ids).to_numpy()
        spots = layout.extend(placed, vectors, graph)
    else:
        spots, laid_out = laid_out_anew(context, vectors, graph), len(post_ids)
    context.publish({"laid_out": laid_out}, coordinates=coordinates(post_ids, spots))


def laid_out_anew(
    context: RunContext, vectors: np.ndarray, graph: Graph, room: float = layout.ROOM
) -> np.ndarray:
    context.stage("Laying out the map (the first one after installing takes longer)")
    return layout.lay_out(vectors, graph, context.settings["seed"], room)


def coordinates(post_ids: pd.Index, spots: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(spots, post_ids, ["x", "y"], dtype="float32").reset_index()
