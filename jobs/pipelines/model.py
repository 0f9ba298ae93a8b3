"""One more fit on all but the test posts, for the saved model and its map. It scores nothing."""

import numpy as np

from relook.jobs.context import RunContext
from relook.jobs.pipelines.map import coordinates
from relook.jobs.pipelines.train import fine_tuning
from relook.jobs.plans import sentence_encoder
from relook.jobs.scoring import Scoring


def run(context: RunContext) -> None:
    scoring = Scoring(context, sentence_encoder(context.dataset))
    tuning = fine_tuning(context, scoring)
    rows = np.flatnonzero(scoring.examples.fitted)
    encoder, losses = tuning.fit(rows, context.stage("Training the final model"))
    encoder.save(context.workspace.model_folder(context.run.id), scoring.standing.labels)
    reading = encoder.read(tuning.tokens, context.stage("Embedding posts in the trained space"))
    spots = coordinates(context, scoring.standing.posts.index, reading.vectors)
    context.publish({"loss_by_epoch": losses}, coordinates=spots)
