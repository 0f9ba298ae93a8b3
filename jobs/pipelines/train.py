"""Queues again, with a cross-fitted fine-tuned model among the signals."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from relook.core.contrastive.crossfit import FOLDS, FineTuning
from relook.core.contrastive.encoder import Encoder
from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import RelookError
from relook.core.experiments.job_settings import chosen_encoder
from relook.core.signals.context import in_context
from relook.core.signals.folds import Examples
from relook.jobs.context import RunContext
from relook.jobs.embedding import pinned
from relook.jobs.folds import share_folds
from relook.jobs.material import borrowed_posts, recipe_of, sound_checkpoints, training_posts
from relook.jobs.scoring import Scoring
from relook.jobs.space import Space

# The job's next run starts from the same encoder, and reuses what its frozen layers computed.
_start = lru_cache(maxsize=1)(Encoder.start)


def run(context: RunContext) -> None:
    space = Space(context, chosen_encoder(context.dataset))
    scoring = Scoring(space, context.dataset)
    context.record(reads_context=scoring.quick.context_helps)
    tuning = fine_tuning(context, scoring.snapshot, scoring.examples)
    borrowed = borrowed_posts(context, scoring.examples)
    progress = context.stage(f"Training {FOLDS} models, one for each fold")
    before_fold = share_folds(context, tuning, scoring.snapshot.posts.index)
    signals, explainer = tuning.signals(borrowed, progress, before_fold)
    del tuning  # with its copy of the embeddings, since ranking needs the most memory
    space.publish([scoring.ranked(signals, explainer)])


def fine_tuning(context: RunContext, snapshot: Snapshot, examples: Examples) -> FineTuning:
    if not examples.can_learn:
        raise RelookError("Training needs posts of at least two labels. Import more first.")
    if context.provenance["reads_context"]:
        examples = in_context(examples, snapshot.posts)
        snapshot = replace(snapshot, posts=snapshot.posts.assign(text=examples.texts))
    rows = np.flatnonzero(examples.fitted)
    recipe = recipe_of(context, context.settings, examples.texts, len(rows))
    return FineTuning(
        examples,
        training_posts(context, context.settings, snapshot, examples.shares, rows, examples.values),
        (snapshot.posts.split == "dev").to_numpy(),
        recipe,
        _start(pinned(context, recipe.encoder), tuple(snapshot.labels), recipe),
        sound_checkpoints(context),
    )
