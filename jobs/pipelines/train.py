"""Queues again, with a cross-fitted fine-tuned model among the signals."""

from dataclasses import asdict

from relook.core.contrastive.crossfit import FOLDS, FineTuning
from relook.core.contrastive.recipe import default_recipe
from relook.core.device import best_device
from relook.core.errors import RelookError
from relook.jobs.context import RunContext
from relook.jobs.embedding import pinned
from relook.jobs.plans import sentence_encoder
from relook.jobs.scoring import Scoring


def run(context: RunContext) -> None:
    scoring = Scoring(context, sentence_encoder(context.dataset))
    tuning = fine_tuning(context, scoring)
    scoring.publish(tuning.signals(context.stage(f"Training {FOLDS} models, one for each fold")))


def fine_tuning(context: RunContext, scoring: Scoring) -> FineTuning:
    if not scoring.can_learn:
        raise RelookError("Training needs votes for at least two labels outside the test split.")
    device, examples = best_device(), scoring.examples
    posts = int(examples.fitted.sum())
    recipe = default_recipe(posts=posts, gpu=device.type == "cuda", **context.settings)
    context.provenance |= {"recipe": asdict(recipe), "device": device.type}
    return FineTuning.prepare(examples, scoring.vectors, recipe, pinned(context, recipe.encoder))
