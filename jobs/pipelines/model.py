"""One more fit on all but the test posts, for the saved model and its map. It scores nothing."""

import shutil

import numpy as np

from relook.core.semantics.graph import Graph
from relook.core.semantics.layout import ROOM_IN_TRAINED, evened
from relook.core.signals.folds import Examples
from relook.core.store import runs
from relook.jobs.context import RunContext
from relook.jobs.pipelines.map import coordinates, laid_out_anew
from relook.jobs.pipelines.train import fine_tuning


def run(context: RunContext) -> None:
    snapshot = context.load()
    examples, post_ids = Examples.of(snapshot), snapshot.posts.index
    training = runs.latest(context.dataset, runs.Kind.TRAIN)
    context.record(reads_context=bool(training and training.reads_context))
    tuning = fine_tuning(context, snapshot, examples)
    rows = np.flatnonzero(examples.fitted)
    encoder, history = tuning.fit(rows, context.stage("Training the final model"))
    encoder.save(context.workspace.model_folder(context.run.id))
    progress = context.stage("Embedding posts in the trained space")
    vectors = encoder.read(encoder.tokenize(tuning.examples.texts), progress).vectors
    vectors = evened(vectors)
    spots = laid_out_anew(context, vectors, Graph.of(vectors, examples.copies), ROOM_IN_TRAINED)
    metrics = {"history": history.condensed(), "labels": snapshot.labels}
    context.publish(metrics, coordinates=coordinates(post_ids, spots))
    shutil.rmtree(context.checkpoints, ignore_errors=True)
