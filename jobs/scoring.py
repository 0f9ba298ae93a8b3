"""From signals to published queues. A scan and a training run both end here."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relook.core.choices import Depth, Queue
from relook.core.flags import duplicates, heads, highlights
from relook.core.flags.assessment import Assessment
from relook.core.flags.folds import Examples
from relook.core.flags.highlights import Explainer
from relook.core.flags.implications import flag_implications, texts_to_embed
from relook.core.flags.ngrams import Ngrams
from relook.core.flags.signal import About, Signal
from relook.core.models import LARGE_ENCODER
from relook.core.review.evidence import NEAREST_POSTS
from relook.core.semantics.clusters import cluster_within_labels
from relook.core.semantics.portraits import distances_from_anchors, portraits
from relook.core.store import datasets, indexes, results, runs
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded, in_english, neighbour_graph, sentence_encoder

CLUSTERS_PER_LABEL = 25


class Scoring:
    def __init__(self, context: RunContext, chosen_encoder: str) -> None:
        self.context, self.seed = context, context.settings["seed"]
        dataset = context.dataset
        import_id, _ = datasets.revision(dataset)
        self.standing = standing = datasets.load(dataset, import_id=import_id)
        indexes.refresh(dataset, import_id, standing)
        examples = Examples.of(standing)
        encoder = sentence_encoder(context, chosen_encoder, examples.texts)
        pairs = texts_to_embed(standing)
        vectors = embedded(context, encoder, examples.texts + pairs, "Embedding posts")
        self.vectors, *self.pair_vectors = np.split(vectors, [len(examples.texts)])
        if pairs and _has_gone_deep(context) and in_english(context, examples.texts):
            self.pair_vectors.append(
                embedded(context, LARGE_ENCODER, pairs, "Reading implications")
            )
        self.graph = graph = neighbour_graph(context, encoder, standing, examples, self.vectors)
        near = duplicates.near_copies(examples.texts, graph)
        self.duplicates = duplicates.find_duplicates(standing, graph, near)
        families = duplicates.families(examples.copies, graph, near)
        self.examples = replace(examples, families=families)

    def earlier(self) -> dict[str, Signal]:
        """As of now, since another worker may have published while this one was at work."""
        standing = self.standing
        return results.earlier_signals(self.context.dataset, standing.posts.index, standing.labels)

    def publish(self, slow_signals: list[Signal], trained: Explainer | None = None) -> None:
        """Stack these signals with the quick ones and with those of earlier runs."""
        standing, examples, post_ids = self.standing, self.examples, self.standing.posts.index
        quick, explainers = self._quick_signals() if examples.can_learn else ([], [])
        fresh = quick + slow_signals
        signals = list((self.earlier() | {signal.name: signal for signal in fresh}).values())

        self.context.stage("Clustering")
        shown = standing.shown_labels().to_numpy()
        clusters = cluster_within_labels(
            self.vectors, shown, CLUSTERS_PER_LABEL, self.seed, ~examples.withheld
        )
        self.context.stage("Ranking")
        implications = flag_implications(
            standing, examples, self.pair_vectors, clusters.membership, self.seed
        )
        nearest = self.graph.nearest_posts
        found = Assessment(
            *(standing, examples, signals, self.duplicates),
            *(clusters, nearest[:, :NEAREST_POSTS], implications),
        )
        predictions = found.predictions().assign(
            cluster=(clusters.membership + 1).astype("int32"),
            distance=distances_from_anchors(clusters, self.vectors),
        )
        described = portraits(clusters, shown, self.vectors, examples.texts)
        self.context.publish(
            found.metrics(),
            **results.signal_frames(fresh, post_ids, standing.labels),
            clusters=described.assign(anchor_id=post_ids[clusters.anchors]).reset_index(),
            predictions=predictions.reset_index(),
            priors=found.beliefs(),
            nearest=results.nearest_frame(post_ids.to_numpy()[nearest], post_ids),
            **results.queue_frames(found.queues),
            highlights=self._highlights(found, [*explainers, trained] if trained else explainers),
        )

    def _quick_signals(self) -> tuple[list[Signal], list[Explainer]]:
        self.context.stage("Fitting quick models")
        examples, ngrams = self.examples, Ngrams(self.examples.texts)
        meaning = heads.head(
            "sentence embeddings", examples, heads.curved(examples, self.vectors), 3
        )
        spelling = heads.head("character n-grams", examples, ngrams.features, 6, counts=True)
        explainer = highlights.by_ngrams(examples, ngrams, spelling.weights)
        return meaning.signals + spelling.signals, [explainer]

    def _highlights(self, found: Assessment, explainers: list[Explainer]) -> pd.DataFrame:
        """For the top of each queue. A later explainer takes the place of an earlier one."""
        post_ids, labels, wanted = self.standing.posts.index, self.standing.labels, {}
        unsettled = post_ids[self.standing.posts.status == ""]
        for explainer in explainers:
            for queue, items in found.queues.items():
                top = items.post_id[items.post_id.isin(unsettled) | (queue == Queue.IMPLICATIONS)]
                top = post_ids.get_indexer(top.head(explainer.depth))
                for about in About if queue == Queue.DISAGREEMENT else [About.LABEL]:
                    wanted.update({(row, about): explainer for row in top.tolist()})
        progress, rows = self.context.stage("Finding the words that matter"), []
        likeliest = np.nan_to_num(found.tilted).argmax(axis=1) if wanted else []
        for (row, about), explainer in wanted.items():
            label = likeliest[row] if about == About.LABEL else highlights.SPLIT
            spans = highlights.spans(self.examples.texts[row], explainer.pulls(row, label))
            name = labels[label] if about == About.LABEL else ""
            rows.append((post_ids[row], about, name, explainer.source, spans))
            progress(len(rows) / len(wanted))
        return pd.DataFrame(rows, columns=["post_id", "about", "label", "source", "spans"])


def _has_gone_deep(context: RunContext) -> bool:
    scans = [context.run, *runs.finished(context.dataset, runs.Kind.SCAN)]
    return any(run.settings.get("depth") == Depth.FULL for run in scans)
