"""One fold of a training that another worker runs. Its only result is a checkpoint."""

from dataclasses import replace

from relook.core.errors import RelookError
from relook.core.signals.folds import Examples
from relook.core.store import results, runs
from relook.core.store.runs import Kind, Status
from relook.jobs.context import RunContext
from relook.jobs.devices import use_torch
from relook.jobs.pipelines.train import fine_tuning


def run(context: RunContext) -> None:
    workspace, settings = context.workspace, context.settings
    (training,) = (r for r in runs.of_job(workspace, settings["training"]) if r.kind == Kind.TRAIN)
    provenance = training.provenance or {}
    # A recipe for a GPU would keep the training waiting for hours on a CPU.
    if training.status != Status.RUNNING or provenance["device"] != use_torch(context):
        raise RelookError("The fold's training has ended, or is on another kind of device.")
    context.record(models=provenance["models"], reads_context=training.reads_context)

    # The training finds the checkpoint only if both read the same revision of the dataset.
    context.record(revision=settings["revision"])
    snapshot = context.load()
    groups = results.of_run(workspace, training.id).read("groups").set_index("post_id").group
    examples = replace(Examples.of(snapshot), families=groups.loc[snapshot.posts.index].to_numpy())
    folder = workspace.checkpoint_folder(training.dataset_id, training.settings)
    tuning = replace(fine_tuning(context, snapshot, examples), checkpoints=folder)
    tuning.fit(tuning.folds()[settings["fold"]], context.stage("Training one fold"))
    context.publish({})
