"""From signals to published queues. A scan, a training and a ranking all end here."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from relook.core.choices import QUEUES, Depth
from relook.core.encoders.models import LARGE_ENCODER
from relook.core.flags.assessment import Assessment
from relook.core.flags.contributions import contributions
from relook.core.flags.implications import texts_to_embed
from relook.core.flags.queue import all_queues
from relook.core.review.evidence import NEAREST_POSTS
from relook.core.semantics import duplicates
from relook.core.semantics.cluster_summaries import cluster_summaries, distances_from_anchors
from relook.core.semantics.clusters import Clusters, cluster_within_labels
from relook.core.signals import highlights
from relook.core.signals.context import IN_CONTEXT
from relook.core.signals.folds import Examples
from relook.core.signals.highlights import Explainer
from relook.core.signals.quick import QuickSignals, quick_signals
from relook.core.signals.signal import About, Signal
from relook.core.store import indexes, opinions, results, runs
from relook.core.store.runs import Run
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded, in_english, neighbour_graph, sentence_encoder
from relook.jobs.stored_signals import earlier_signals, signal_frames

CLUSTERS_PER_LABEL = 25


class Scoring:
    def __init__(self, context: RunContext, chosen_encoder: str, like: Run | None = None) -> None:
        """Given a run on the same posts to be `like`, it fits no model and keeps the clusters."""
        self.context, self.seed, self.like = context, context.settings["seed"], like
        dataset = context.dataset
        self.snapshot = snapshot = context.load()
        indexes.refresh(dataset, context.revision.batches, snapshot)
        examples = Examples.of(snapshot)
        encoder = sentence_encoder(context, chosen_encoder, examples.texts)
        pairs = texts_to_embed(snapshot)
        vectors = embedded(context, encoder, examples.texts + pairs, "Embedding posts")
        self.vectors, *self.pair_vectors = np.split(vectors, [len(examples.texts)])
        if pairs and _has_gone_deep(context) and in_english(context, examples.texts):
            self.pair_vectors.append(
                embedded(context, LARGE_ENCODER, pairs, "Reading implications")
            )
        self.graph = graph = neighbour_graph(context, encoder, snapshot, examples, self.vectors)
        near = duplicates.near_copies(examples.texts, graph)
        self.duplicates = duplicates.find_duplicates(snapshot, graph, near)
        families = duplicates.families(examples.copies, graph, near)
        self.examples = replace(examples, families=families)
        if self.like:
            self.quick = QuickSignals([], [], self.like.reads_context)
        else:
            context.stage("Fitting quick models")
            embed = partial(embedded, context, encoder, stage="Embedding passages and contexts")
            self.quick = quick_signals(self.examples, snapshot.posts, self.vectors, embed)
        context.record(reads_context=self.quick.context_helps)

    def earlier(self) -> dict[str, Signal]:
        """As of now, since another worker may have published while this one was at work."""
        snapshot = self.snapshot
        return earlier_signals(self.context.dataset, snapshot.posts.index, snapshot.labels)

    def publish(self, slow_signals: list[Signal], trained: Explainer | None = None) -> None:
        """Stack these signals with the quick ones and with those of earlier runs."""
        snapshot, examples, post_ids = self.snapshot, self.examples, self.snapshot.posts.index
        fresh, explainers = self.quick.signals + slow_signals, self.quick.explainers
        newest = self.earlier() | {signal.name: signal for signal in fresh}
        signals = [
            s for s in newest.values() if self.quick.context_helps or IN_CONTEXT not in s.name
        ]

        clusters, described, places = (
            self._kept_clusters(self.like) if self.like else self._clusters()
        )
        self.context.stage("Ranking")
        # As of now, like the earlier signals.
        self.context.record(opinions=(weighed := opinions.live(self.context.dataset)))
        nearest = self.graph.nearest_posts
        assessment = Assessment(
            *(snapshot, examples, signals, self.duplicates),
            *(clusters, nearest[:, :NEAREST_POSTS], self.pair_vectors, self.seed),
            opinions.read(self.context.dataset, weighed),
        )
        predictions = assessment.predictions().join(places)
        added, without_each = contributions(assessment)
        self.context.publish(
            assessment.metrics() | {"opinions": added},
            # With those that it rests on, whose run may be pruned before it.
            **signal_frames(signals if self.like else fresh, post_ids, snapshot.labels),
            **without_each,
            clusters=described.reset_index(),
            predictions=predictions.reset_index(),
            priors=assessment.beliefs(),
            nearest=results.nearest_frame(post_ids.to_numpy()[nearest], post_ids),
            **results.queue_frames({name: assessment.items(name) for name in QUEUES}),
            highlights=self._highlights(
                assessment, [*explainers, trained] if trained else explainers
            ),
        )

    def _clusters(self) -> tuple[Clusters, pd.DataFrame, pd.DataFrame]:
        """With a row for each, and each post's cluster and distance."""
        self.context.stage("Clustering")
        shown, post_ids = self.snapshot.shown_labels().to_numpy(), self.snapshot.posts.index
        clusters = cluster_within_labels(
            self.vectors, shown, CLUSTERS_PER_LABEL, self.seed, ~self.examples.withheld
        )
        described = cluster_summaries(clusters, shown, self.vectors, self.examples.texts)
        places = {
            "cluster": (clusters.membership + 1).astype("int32"),
            "distance": distances_from_anchors(clusters, self.vectors),
        }
        described = described.assign(anchor_id=post_ids[clusters.anchors])
        return clusters, described, pd.DataFrame(places, post_ids)

    def _kept_clusters(self, run: Run) -> tuple[Clusters, pd.DataFrame, pd.DataFrame]:
        described = results.clusters(self.context.workspace, run)
        places = results.predictions(self.context.workspace, run)[["cluster", "distance"]]
        is_anchor = places.index.isin(described.anchor_id)
        return Clusters(places.cluster.to_numpy() - 1, 1.0 - is_anchor), described, places

    def _highlights(self, assessment: Assessment, explainers: list[Explainer]) -> pd.DataFrame:
        """A later explainer takes the place of an earlier one, unless it fails."""
        rows: dict[tuple, tuple] = {}
        for explainer in explainers:
            try:
                rows |= self._explained(assessment, explainer)
            except Exception:
                # The queues may have taken hours, and are of use without marked words.
                logging.exception("Explaining by %s failed", explainer.source)
                self.context.notify(f"Words could not be marked by {explainer.source}.")
        return pd.DataFrame(rows.values(), columns=["post_id", "about", "label", "source", "spans"])

    def _explained(self, assessment: Assessment, explainer: Explainer) -> dict[tuple, tuple]:
        """For the top of each queue."""
        post_ids, labels, wanted = self.snapshot.posts.index, self.snapshot.labels, set()
        unsettled = post_ids[self.snapshot.posts.status == ""]
        for queue in all_queues():
            items = assessment.items(queue.name).reset_index()
            top = items.post_id[items.post_id.isin(unsettled) | ("implication_id" in items)]
            top = post_ids.get_indexer(top.head(explainer.depth)).tolist()
            wanted |= {(row, about) for row in top for about in (About.LABEL, queue.words_about)}
        progress, rows = self.context.stage("Finding the words that matter"), {}
        explained = assessment.explained_labels()
        for row, about in sorted(wanted):
            label = explained[row] if about == About.LABEL else highlights.SPLIT
            spans = highlights.spans(self.examples.texts[row], explainer.pulls(row, label))
            name = labels[label] if about == About.LABEL else ""
            rows[row, about] = post_ids[row], about, name, explainer.source, spans
            progress(len(rows) / len(wanted))
        return rows


def _has_gone_deep(context: RunContext) -> bool:
    scans = [context.run, *runs.finished(context.dataset, runs.Kind.SCAN)]
    return any(run.settings.get("depth") == Depth.FULL for run in scans)
