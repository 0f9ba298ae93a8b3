"""Queues again in seconds, from the stored signals and today's second opinions."""

from relook.core.experiments.job_settings import chosen_encoder, unweighed
from relook.core.store import runs
from relook.core.store.datasets import Dataset
from relook.jobs.context import RunContext
from relook.jobs.scoring import Scoring
from relook.jobs.space import Scored, Space


def run(context: RunContext) -> None:
    space = Space(context, chosen_encoder(context.dataset))

    def ranked(dataset: Dataset) -> Scored:
        last = runs.scoring_run(dataset)
        # Posts or votes may have come while it waited, and then the quick models are fitted anew.
        is_current = last is not None and last.batches == context.revision.batches
        return Scoring(space, dataset, last if is_current else None).ranked([])

    space.publish(map(ranked, unweighed(context.dataset) or [context.dataset]))
