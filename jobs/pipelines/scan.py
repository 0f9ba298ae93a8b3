"""Queues from frozen encoders."""

from relook.core.choices import Depth
from relook.core.flags.heads import label_head
from relook.core.models import TOXICITY_ENCODER
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded
from relook.jobs.scoring import Scoring


def run(context: RunContext) -> None:
    scoring = Scoring(context, context.settings["encoder"])
    signals = []
    if context.settings["depth"] == Depth.FULL and scoring.can_learn:
        texts = scoring.examples.texts
        vectors = embedded(context, TOXICITY_ENCODER, texts, "Reading with the toxicity model")
        signals.append(label_head("toxicity encoder", scoring.examples, vectors))
    scoring.publish(signals)
