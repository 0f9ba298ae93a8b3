"""What a run works out once for all of a dataset's questions, and publishing their results."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relook.core.choices import Depth
from relook.core.dataset.questions import Question
from relook.core.dataset.snapshot import Snapshot
from relook.core.encoders.models import LARGE_ENCODER
from relook.core.flags.implications import texts_to_embed
from relook.core.semantics import duplicates
from relook.core.signals.folds import Examples
from relook.core.store import indexes, results, runs
from relook.core.store.datasets import Dataset
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded, in_english, neighbour_graph, sentence_encoder
from relook.jobs.grouping import topic_frames


class Scored(NamedTuple):
    """One question's results."""

    question: Question
    provenance: dict[str, Any]
    metrics: dict[str, Any]
    frames: dict[str, pd.DataFrame]


class Space:
    """The posts' embeddings, neighbours and duplicates."""

    def __init__(self, context: RunContext, chosen_encoder: str) -> None:
        self.context, self.snapshot = context, (snapshot := indexed(context, context.dataset))
        examples = Examples.of(snapshot)
        self.encoder = encoder = sentence_encoder(context, chosen_encoder, examples.texts)
        pairs = texts_to_embed(snapshot) if context.dataset == context.dataset.first else []
        vectors = embedded(context, encoder, examples.texts + pairs, "Embedding posts")
        self.vectors, *self.pair_vectors = np.split(vectors, [len(examples.texts)])
        if pairs and _has_gone_deep(context) and in_english(context, examples.texts):
            self.pair_vectors.append(
                embedded(context, LARGE_ENCODER, pairs, "Reading implications")
            )
        self.graph = graph = neighbour_graph(context, encoder, snapshot, examples, self.vectors)
        self.near = duplicates.near_copies(examples.texts, graph)
        self.families = duplicates.families(examples.copies, graph, self.near)
        self.embed = partial(embedded, context, encoder, stage="Embedding passages and contexts")
        self.features: dict[str, Any] = {}

    def publish(self, by_question: Iterable[Scored]) -> None:
        """They appear all at once, and `Run.about` finds each question's among them."""
        context, keys, figures = self.context, [], []
        for place, scored in enumerate(by_question):
            results.write(context.workspace, context.run.id, runs.prefix_at(place), scored.frames)
            keys.append(scored.question.key)
            figures.append({"metrics": scored.metrics, "provenance": scored.provenance})
        first, *further = figures
        context.record(questions=keys, **first["provenance"])
        posts, post_ids, context.subject = self.snapshot.posts, self.snapshot.posts.index, ""
        context.stage("Finding topics")
        embed = partial(embedded, context, self.encoder, stage="Naming topics")
        context.publish(
            first["metrics"] | ({"further_questions": further} if further else {}),
            nearest=results.nearest_frame(post_ids.to_numpy()[self.graph.nearest_posts], post_ids),
            **topic_frames(context, posts, self.vectors, self.graph, embed),
        )


def indexed(context: RunContext, dataset: Dataset) -> Snapshot:
    """Pages read the indexes, and so need not wait for the rest of the run."""
    snapshot = context.load(dataset)
    indexes.refresh(dataset, context.revision.batches, snapshot)
    return snapshot


def _has_gone_deep(context: RunContext) -> bool:
    scans = [context.run, *runs.finished(context.dataset, runs.Kind.SCAN)]
    if context.settings.get("then_full"):  # the first queues leave the slow reading to that scan
        scans = [run for run in scans if not run.is_unasked]
    return any(run.settings.get("depth") == Depth.FULL for run in scans)
