"""What a pipeline is handed: its run, its dataset, and ways to report and to publish."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from relook.core.dataset.record import Revision
from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import RelookError
from relook.core.progress import Progress
from relook.core.store import datasets, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace

LIBRARIES = (
    "relook",
    "torch",
    "onnxruntime",
    "transformers",
    "sentence-transformers",
    "scikit-learn",
    "umap-learn",
)
REPORT_SECONDS = 0.5


@dataclass
class RunContext:
    workspace: Workspace
    run: Run
    provenance: dict[str, Any]
    stage_starts: dict[str, float] = field(default_factory=dict)
    subject: str = ""  # of the stages to come, where the run goes through several questions

    @classmethod
    def start(cls, workspace: Workspace, run: Run) -> RunContext:
        libraries = {name: version(name) for name in LIBRARIES}
        context = cls(workspace, run, {"libraries": libraries, "models": {}})
        if run.dataset_id:
            context.provenance["revision"] = datasets.revision(context.dataset)
            if run.kind != Kind.MAP:
                context.provenance["questions"] = [context.dataset.question.key]
        context._update(status=Status.RUNNING, started_at=time.time())
        context.stage("Loading")
        return context

    @cached_property
    def dataset(self) -> Dataset:
        """As seen through the question that the run was planned for."""
        first = datasets.with_id(self.workspace, self.run.dataset_id)
        key = self.settings.get("question", first.question.key)
        if own := [one for one in first.each_part() if one.question.key == key]:
            return own[0]
        raise RelookError("Its question has been changed or undone meanwhile. Start it anew.")

    @property
    def revision(self) -> Revision:
        """Of its dataset, when the run began. Its results last as long as those batches do."""
        return Revision.of(self.provenance["revision"])

    def load(self, dataset: Dataset | None = None) -> Snapshot:
        record = datasets.record(dataset or self.dataset, batches=self.revision.batches)
        snapshot = Snapshot.of(record.up_to(self.revision.decision))
        if snapshot.posts.empty:
            raise RelookError(f"{self.dataset.name!r} has no posts, as its imports are undone.")
        return snapshot

    @property
    def settings(self) -> dict[str, Any]:
        return self.run.settings

    @property
    def checkpoints(self) -> Path:
        return self.workspace.checkpoint_folder(self.run.dataset_id, self.settings)

    def has_space_of(self, other: Run) -> bool:
        """Whether the other run worked on the same sentence embeddings."""
        return (other.provenance or {}).get("space") == self.provenance["space"]

    def repeats(self, other: Run) -> bool:
        """Whether the other run had the same posts, embeddings and seed."""
        same_seed = other.settings.get("seed") == self.settings["seed"]
        return other.batches == self.revision.batches and same_seed and self.has_space_of(other)

    def record(self, **provenance: Any) -> None:
        self.provenance |= provenance
        self._update(provenance=self.provenance)

    def notify(self, notice: str) -> None:
        """Tell the user, once, of a fault that the run gets over."""
        if notice and notice not in (told := self.provenance.get("notice", "")):
            self.record(notice=f"{told}\n{notice}".strip())

    def stage(self, name: str) -> Progress:
        """Begin a stage. Its time left comes from the pace that it reports."""
        name = f"{name} ({self.subject})" if self.subject else name
        self.stage_starts[name] = reported = time.time()
        self._update(stage=name, progress=None, seconds_left=None)
        first: tuple[float, float] | None = None

        def report(share: float) -> None:
            nonlocal first, reported
            now = time.time()
            # Timed from the first report, since loading a model says nothing about the pace.
            first = first or (now, share)
            if now - reported >= REPORT_SECONDS and share > first[1]:
                left = (now - first[0]) * (1 - share) / (share - first[1])
                self._update(progress=float(share), seconds_left=float(left))
                reported = now

        return report

    def publish(self, metrics: dict[str, Any], **frames: pd.DataFrame) -> None:
        self.stage("Saving")
        seconds = {
            name: round(end - start, 2)
            for (name, start), (_, end) in pairwise(self.stage_starts.items())
        }
        self.record()
        results.publish(self.workspace, self.run.id, metrics | {"seconds": seconds}, **frames)

    def _update(self, **values: Any) -> None:
        runs.update(self.workspace, self.run.id, **values)
