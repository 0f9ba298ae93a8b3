"""Queues from frozen encoders, and from trained models for the posts that came after them."""

from collections.abc import Iterator

import numpy as np

from relook.core.choices import Depth
from relook.core.dataset.fields import with_context
from relook.core.encoders.models import TOXICITY_ENCODER
from relook.core.signals.context import IN_CONTEXT, of_replies
from relook.core.signals.heads import head, linear
from relook.core.signals.signal import Signal
from relook.core.store import results, runs
from relook.jobs.context import RunContext
from relook.jobs.devices import has_gpu, use_torch
from relook.jobs.embedding import embedded, in_english
from relook.jobs.scoring import Scoring
from relook.jobs.space import Scored, Space

TOXICITY = "toxicity encoder"
MOST_FOLLOWED = (
    100_000  # posts. On more, a full scan takes hours and gigabytes, so it is asked for.
)


def run(context: RunContext) -> None:
    space = Space(context, context.settings["encoder"])
    texts = space.snapshot.posts.text
    if context.settings.get("then_full") and len(texts) <= MOST_FOLLOWED:
        context.record(full_scan_follows=in_english(context, texts.tolist()))
    space.publish(_scanned(Scoring(space, one)) for one in context.dataset.each_part())


def _scanned(scoring: Scoring) -> Scored:
    context = scoring.context
    signals = list(_extended_to_new_posts(context, scoring))
    examples, texts = scoring.examples, scoring.examples.texts
    # The toxicity model reads only English.
    if (
        context.settings["depth"] == Depth.FULL
        and examples.can_learn
        and in_english(context, texts)
    ):
        signals += _by_toxicity(scoring, TOXICITY, texts)
        if scoring.quick.context_helps:
            posts = scoring.snapshot.posts
            together = _by_toxicity(scoring, TOXICITY + IN_CONTEXT, with_context(posts).tolist())
            signals += of_replies(together, (posts.context != "").to_numpy())
    return scoring.ranked(signals)


def _by_toxicity(scoring: Scoring, name: str, texts: list[str]) -> list[Signal]:
    context, stage = scoring.context, "Reading with the toxicity model"
    vectors = embedded(context, TOXICITY_ENCODER, texts, stage, not has_gpu(context))
    return head(name, scoring.examples, linear(vectors), 1).signals


def _extended_to_new_posts(context: RunContext, scoring: Scoring) -> Iterator[Signal]:
    models = {
        run.settings["method"]: run for run in runs.finished(scoring.dataset, runs.Kind.MODEL)
    }
    groups, post_ids = scoring.examples.groups, scoring.snapshot.posts.index
    earlier = scoring.earlier() if models else {}
    for method, model in models.items():
        signal, metrics = earlier.get(method), model.metrics or {}
        folder = context.workspace.model_folder(model.id)
        if not signal or metrics["labels"] != scoring.snapshot.labels or not folder.is_dir():
            continue
        met = results.coordinates(context.workspace, model).index
        seen = np.isin(groups, groups[post_ids.isin(met)])
        if len(new := np.flatnonzero(~signal.known & ~seen)):
            progress = context.stage("Scoring new posts with the trained model")
            # Imported here, because a scan with no new posts can do without torch.
            from relook.core.contrastive.encoder import predict

            use_torch(context)
            outputs = signal.outputs.copy()
            posts = scoring.snapshot.posts.iloc[new]
            texts = with_context(posts) if model.reads_context else posts.text
            outputs[new] = predict(folder, texts.tolist(), progress)
            yield Signal(signal.name, signal.about, outputs)
