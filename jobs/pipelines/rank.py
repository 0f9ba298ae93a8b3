"""Queues again in seconds, from the stored signals and today's second opinions."""

from relook.core.experiments.job_settings import chosen_encoder
from relook.core.store import runs
from relook.jobs.context import RunContext
from relook.jobs.scoring import Scoring


def run(context: RunContext) -> None:
    last = runs.scoring_run(context.dataset)
    # Posts or votes may have come while it waited, and then the quick models are fitted anew.
    is_current = last is not None and last.batches == context.revision.batches
    Scoring(context, chosen_encoder(context.dataset), last if is_current else None).publish([])
