"""From signals to one question's queues. A scan, a training and a ranking all end here."""

import logging
from dataclasses import replace

import pandas as pd

from relook.core.flags.assessment import Assessment
from relook.core.flags.contributions import contributions
from relook.core.review.evidence import NEAREST_POSTS
from relook.core.semantics import duplicates
from relook.core.signals import highlights
from relook.core.signals.context import IN_CONTEXT
from relook.core.signals.folds import Examples
from relook.core.signals.highlights import Explainer
from relook.core.signals.quick import QuickSignals, quick_signals
from relook.core.signals.signal import About, Signal
from relook.core.store import opinions, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.jobs.grouping import clustering, kept_clustering
from relook.jobs.space import Scored, Space, indexed
from relook.jobs.stored_signals import earlier_signals, signal_frames


class Scoring:
    def __init__(self, space: Space, dataset: Dataset, like: Run | None = None) -> None:
        """Given a run on the same posts to be `like`, it fits no model and keeps the clusters."""
        context = self.context = space.context
        self.space, self.dataset, self.like = space, dataset, like
        self.vectors, self.seed = space.vectors, context.settings["seed"]
        has_others = len(dataset.parts) > 1
        context.subject = dataset.question.title * has_others
        snapshot = space.snapshot if dataset == context.dataset else indexed(context, dataset)
        self.snapshot, self.is_first = snapshot, dataset == dataset.first
        self.duplicates = duplicates.find_duplicates(
            snapshot, space.graph, space.near, self.is_first
        )
        features = space.features if has_others else None
        self.examples = replace(Examples.of(snapshot), families=space.families, features=features)
        if like:
            self.quick = QuickSignals([], [], like.reads_context)
        else:
            context.stage("Fitting quick models")
            self.quick = quick_signals(self.examples, snapshot.posts, self.vectors, space.embed)

    def earlier(self) -> dict[str, Signal]:
        """As of now, since another worker may have published while this one was at work."""
        return earlier_signals(self.dataset, self.snapshot.posts.index, self.snapshot.labels)

    def ranked(self, slow_signals: list[Signal], trained: Explainer | None = None) -> Scored:
        """Stack these signals with the quick ones and with those of earlier runs."""
        snapshot, examples, post_ids = self.snapshot, self.examples, self.snapshot.posts.index
        fresh, explainers = self.quick.signals + slow_signals, self.quick.explainers
        newest = self.earlier() | {signal.name: signal for signal in fresh}
        signals = [
            s for s in newest.values() if self.quick.context_helps or IN_CONTEXT not in s.name
        ]
        self.context.stage("Clustering")
        clusters, described, places = (
            kept_clustering(self.dataset, self.like)
            if self.like
            else clustering(self.dataset, snapshot, examples, self.vectors, self.seed)
        )

        self.context.stage("Ranking")
        weighed = opinions.live(self.dataset)  # as of now, like the earlier signals
        nearest = self.space.graph.nearest_posts[:, :NEAREST_POSTS]
        assessment = Assessment(
            *(snapshot, examples, signals, self.duplicates),
            *(clusters, nearest, self.space.pair_vectors, self.seed),
            opinions.read(self.dataset, weighed),
            is_first=self.is_first,
        )
        added, frames = contributions(assessment)
        # With those that it rests on, whose run may be pruned before it.
        frames |= signal_frames(signals if self.like else fresh, post_ids, snapshot.labels)
        frames |= results.queue_frames(
            {q.name: assessment.items(q.name) for q in assessment.queues}
        )
        frames |= {
            "clusters": described.reset_index(),
            "predictions": assessment.predictions().join(places).reset_index(),
            "priors": assessment.beliefs(),
        }
        metrics = assessment.metrics() | {"opinions": added}
        frames["highlights"] = self._highlights(assessment, [*explainers, *filter(None, [trained])])
        provenance = {"reads_context": self.quick.context_helps, "opinions": weighed}
        return Scored(self.dataset.question, provenance, metrics, frames)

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
        for queue in assessment.queues:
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
