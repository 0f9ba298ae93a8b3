"""From signals to published queues. A scan and a training run both end here."""

import numpy as np
import pandas as pd

from relook.core.choices import Queue
from relook.core.flags import heads
from relook.core.flags.conflicts import find_conflicts
from relook.core.flags.disagreement import flag_disagreement
from relook.core.flags.errors import flag_errors
from relook.core.flags.folds import Examples
from relook.core.flags.implications import flag_implications, statements
from relook.core.flags.quality import balanced, quality
from relook.core.flags.signal import NEIGHBOURHOOD, About, Signal
from relook.core.flags.stack import stack
from relook.core.semantics.clusters import cluster_within_labels
from relook.core.semantics.neighbours import nearest_others
from relook.core.standing import Standing
from relook.core.store import datasets, results
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded

CLUSTERS_PER_LABEL = 25
NEAREST_POSTS = 5


class Scoring:
    def __init__(self, context: RunContext, encoder: str) -> None:
        self.context, self.seed = context, context.settings["seed"]
        self.standing: Standing = datasets.load(context.dataset)
        self.examples = Examples.of(self.standing)
        self.earlier = results.earlier_signals(
            context.dataset, self.standing.posts.index, self.standing.labels
        )
        self.implications = self.standing.live_implications
        texts = [*self.examples.texts, *statements(self.implications)]
        vectors = embedded(context, encoder, texts, "Embedding posts")
        self.vectors, self.implication_vectors = np.split(vectors, [len(self.examples.texts)])

    def publish(self, slow_signals: list[Signal]) -> None:
        """Stack these signals with the quick ones and with those of earlier runs."""
        posts, labels = self.standing.posts, self.standing.labels
        fresh = self._quick_signals() + slow_signals if self.examples.can_learn else []
        by_name = self.earlier | {signal.name: signal for signal in fresh}
        signals = list(by_name.values())

        self.context.stage("Clustering and ranking")
        priors = stack(self.examples, signals)
        shown = self.standing.shown_labels().to_numpy()
        clusters = cluster_within_labels(
            self.vectors, shown, CLUSTERS_PER_LABEL, self.seed, ~self.examples.withheld
        )
        nearest, _ = nearest_others(self.vectors, NEAREST_POSTS)
        conflicts = find_conflicts(self.standing, self.examples.groups)
        queues = {
            Queue.ERRORS: flag_errors(self.standing, conflicts, priors, nearest),
            Queue.DISAGREEMENT: flag_disagreement(
                self.standing, conflicts, self.examples, priors, by_name.get(NEIGHBOURHOOD)
            ),
            Queue.IMPLICATIONS: self._flag_implications(),
        }
        shares = pd.DataFrame(priors / priors.sum(axis=1, keepdims=True), posts.index, labels)
        tilted = balanced(self.examples, shares.to_numpy())
        predictions = _predictions(shares, tilted, queues).assign(
            cluster=clusters.membership + 1, nearest_ids=posts.index.to_numpy()[nearest].tolist()
        )
        combined = [Signal("all signals", About.LABEL, tilted)] if signals else []
        self.context.publish(
            {
                "flagged": {queue: int(items.flagged.sum()) for queue, items in queues.items()},
                "scored": {queue: len(items) for queue, items in queues.items()},
                "learned_disagreement": bool(self.examples.can_learn_disagreement),
                "macro_f1": quality(self.examples, signals + combined),
            },
            signals=results.signal_rows(fresh, posts.index, labels),
            clusters=pd.DataFrame(
                {
                    "cluster": np.arange(len(clusters.anchors)) + 1,
                    "label": shown[clusters.anchors],
                    "anchor_id": posts.index[clusters.anchors],
                    "size": np.bincount(clusters.membership),
                }
            ),
            predictions=predictions.reset_index(),
            flags=pd.concat([_ranked(queue, items) for queue, items in queues.items()]),
        )

    def _quick_signals(self) -> list[Signal]:
        examples, progress = self.examples, self.context.stage("Fitting quick models")
        signals = [heads.label_head("sentence embeddings", examples, self.vectors)]
        if examples.can_learn_disagreement:
            signals.append(heads.disagreement_head("split votes", examples, self.vectors))
        ngrams = heads.character_ngrams(examples.texts)
        return [*signals, heads.label_head("character n-grams", examples, ngrams, progress)]

    def _flag_implications(self) -> pd.DataFrame:
        post_ids = self.implications.post_id
        rows = self.standing.posts.index.get_indexer(post_ids)
        pairs = self.implications.assign(
            post=self.standing.posts.text.to_numpy()[rows], withheld=self.examples.withheld[rows]
        )
        items = flag_implications(pairs, self.vectors[rows], self.implication_vectors, self.seed)
        return items.assign(post_id=post_ids)


def _predictions(
    shares: pd.DataFrame, tilted: np.ndarray, queues: dict[Queue, pd.DataFrame]
) -> pd.DataFrame:
    disagreement = queues[Queue.DISAGREEMENT]
    # The extra column stands for no prediction.
    choice = np.pad(np.nan_to_num(tilted, nan=-1), ((0, 0), (0, 1))).argmax(axis=1)
    chances = np.pad(shares.to_numpy(float), ((0, 0), (0, 1)), constant_values=np.nan)
    columns = {
        "predicted": np.array([*shares.columns, ""], dtype=object)[choice],
        "confidence": chances[np.arange(len(choice)), choice],
        "error_score": queues[Queue.ERRORS].score,
        "disagreement_score": disagreement.score,
        "likely_disagreement": disagreement.flagged.reindex(shares.index, fill_value=False),
    }
    return pd.DataFrame(columns, shares.index)


def _ranked(queue: Queue, items: pd.DataFrame) -> pd.DataFrame:
    ranked = items.sort_values("score", ascending=False, kind="stable").reset_index()
    return ranked.convert_dtypes().assign(queue=str(queue), rank=ranked.index + 1)
