"""Offering a training run's folds to idle workers, who run `python -m relook.jobs.folds OFFER`.

An offer is a file with all that one fit needs. Whoever takes it leaves a finished checkpoint, which
the run finds when it comes to that fold. So a helper that dies or never comes costs only time.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from relook.core.contrastive import checkpoints
from relook.core.contrastive.crossfit import FineTuning
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import train
from relook.core.encoders.device import best_device
from relook.core.encoders.models import Pretrained
from relook.core.store import job_queue, locks
from relook.jobs.context import RunContext
from relook.jobs.processes import die_with_parent


def shared_out(context: RunContext, tuning: FineTuning) -> FineTuning:
    workspace, job_id, start = context.workspace, context.run.job_id, tuning.start
    if not workspace.is_shared:
        return tuning

    def offer(rows: np.ndarray) -> Path:
        digest = hashlib.sha256(rows.tobytes()).hexdigest()[:8]
        return tuning.checkpoints / f"{job_id}-fold-{digest}.offer"

    # Helpers start from the last fold, and the run from the first.
    offered = {offer(rows): rows for rows in tuning.folds()[:0:-1]}
    for file, rows in offered.items():
        fit = {
            "device": start.device.type,
            "start": checkpoints.described(start, tuning.recipe),
            "posts": [*map(checkpoints.packed, tuning.material(rows))],
        }
        checkpoints.save(file, fit)
        with job_queue.connected(workspace) as waiting:
            waiting.put(job_queue.Message(job_id, str(file.relative_to(workspace.files))))

    @contextmanager
    def turn(rows: np.ndarray) -> Iterator[None]:
        with locks.holding(workspace, (file := offer(rows)).stem):
            if file in offered and not file.exists():
                context.record(folds_by_others=context.provenance.get("folds_by_others", 0) + 1)
            file.unlink(missing_ok=True)
            yield

    return replace(tuning, turn=turn)


def take(offer: Path) -> None:
    fit = checkpoints.load(offer)
    # A recipe for a GPU would keep the run waiting for hours on a CPU.
    if fit and fit["device"] == best_device().type:
        source, labels, settings = json.loads(fit["start"])
        recipe = Recipe(**settings)
        start = Encoder.start(Pretrained(**source), labels, recipe)
        posts, validation = map(checkpoints.unpacked, fit["posts"])
        train(start, posts, validation, recipe, folder=offer.parent)
        offer.unlink()


if __name__ == "__main__":
    die_with_parent()
    take(Path(sys.argv[1]))
    os._exit(0)
