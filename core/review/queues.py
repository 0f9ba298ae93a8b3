"""A run's queues, with the decisions made since laid over them."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

import pandas as pd

from relook.core.choices import QUEUES
from relook.core.errors import Cure, RelookError, listed
from relook.core.flags.queue import Outcome, queue_named
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.directions import Direction, Errors, within
from relook.core.signals.signal import GRADIENTS, About
from relook.core.store import datasets, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

SCAN_AGAIN = Cure("Scan it again", command="scan")


class Progress(NamedTuple):
    raised: int
    settled: int
    confirmed: int  # settled by anything but keeping what was there
    waiting: int


class Review:
    """Where the review of one queue stands. Its items are indexed by rank."""

    def __init__(self, name: str, run: Run, current: CurrentLabels) -> None:
        self.queue, self.run, self.current = queue_named(name), run, current

    @property
    def scored(self) -> int:
        return (self.run.metrics or {})["scored"][self.queue.name]

    @cached_property
    def flags(self) -> pd.DataFrame:
        """With `settled` and `acted_on`."""
        outcome = self.outcome(flags := self._items(past_flags=False))
        return flags.assign(settled=outcome.settled, acted_on=outcome.acted_on)

    @cached_property
    def progress(self) -> Progress:
        flags = self.flags
        settled, confirmed = int(flags.settled.sum()), flags.settled & flags.acted_on
        return Progress(len(flags), settled, int(confirmed.sum()), len(flags) - settled)

    @property
    def directions(self) -> list[Direction]:
        return self.by_direction.directions if self.queue.directed else []

    @property
    def worthwhile(self) -> int:
        """The open flags, less those of directions that no longer pay."""
        return self.progress.waiting - sum(one.open for one in self.directions if one.spent)

    @cached_property
    def by_direction(self) -> Errors:
        posts, items = self.current.posts, self._items(past_flags=True)
        if "from_label" not in items:  # a scan by 0.1.0 stored no directions
            unknown = pd.Categorical([None]).repeat(len(items))
            items = items.assign(from_label=unknown, to_label=unknown)
        chosen = posts.shown_label[posts.decided].astype("str")
        decided = items[items.post_id.isin(chosen.index)]
        # Against the label that was scored, since later votes may have changed the majority too.
        changed = decided.from_label.astype("str") != chosen.loc[decided.post_id].to_numpy()
        items = items.assign(settled=self.outcome(items).settled, verdict=changed.astype(float))
        unchecked = [
            label
            for label in items.from_label.unique()
            if why_only_a_ranking(self.run, self.queue.name, label)
        ]
        return Errors.of(items.assign(checked=~items.from_label.isin(unchecked)))

    def outcome(self, items: pd.DataFrame) -> Outcome:
        return self.queue.outcome(items, self.current.posts, self.current.implications)

    def open_items(
        self, past_flags: bool = False, from_label: str | None = None, to_label: str | None = None
    ) -> pd.DataFrame:
        """What nobody has settled, in the order of review: the flags, or all that was scored."""
        chosen = [label for label in (from_label, to_label) if label is not None]
        if not self.queue.directed:
            if chosen:
                raise RelookError("Only the errors queue has directions to choose by label.")
            items = self._items(past_flags)
            return items[~self.outcome(items).settled]
        items, labels = self.by_direction.open_items(past_flags), self.current.labels
        if chosen and items.from_label.isna().any():
            raise RelookError("The dataset's last scan found no directions.", SCAN_AGAIN)
        if unknown := [label for label in chosen if label not in labels]:
            raise RelookError(f"{unknown[0]!r} is not a label here. Use {listed(labels)}.")
        return items[within(items, from_label, to_label)] if chosen else items

    def with_reasons(self, items: pd.DataFrame) -> pd.DataFrame:
        workspace = self.current.dataset.workspace
        return items.join(results.reasons(workspace, self.run, self.queue.name, items.index))

    def table(self, items: pd.DataFrame) -> pd.DataFrame:
        """Some of its items, for use outside Relook."""
        dataset, queue, items = self.current.dataset, self.queue, self.with_reasons(items)
        snapshot = datasets.load(dataset, {*items.post_id, *items.twin_id.dropna()})
        posts = snapshot.readable_posts()[["key", "text", "label", "votes"]]
        table = items.join(posts.rename(columns={"key": "id"}), on="post_id")
        spans = highlights(dataset, set(items.post_id), queue.words_about).spans.to_dict()
        table["words"] = [
            " ".join({text[start:end]: 0 for start, end, pull in spans.get(post, ()) if pull > 0})
            for post, text in zip(table.post_id, table.text, strict=True)
        ]
        table["implication"] = items.implication_id.map(snapshot.implications.text).astype("str")
        table["duplicate_id"] = items.twin_id.map(posts.key).astype("str")
        columns = ["rank", "id", "text", *queue.columns, "label", "votes", "score", "flagged"]
        table = table.reset_index()[[*columns, "reason", "words"]].astype({"flagged": int})
        if queue.directed:
            table["suggested_label"] = items.to_label.astype("str").fillna("").array
        return table

    def _items(self, past_flags: bool) -> pd.DataFrame:
        items = results.queue(self.current.dataset.workspace, self.run, self.queue.name)
        items = items if past_flags else items[items.flagged]
        return items.assign(place=items.flagged.cumsum())


def reviews(dataset: Dataset, run: Run) -> dict[str, Review]:
    """Of the queues that the run scored. An older run lacks a newer queue."""
    current, scored = current_labels(dataset), (run.metrics or {})["scored"]
    kept, key = _memory(dataset.first, current.revision), (run.id, dataset.question)
    return {n: kept.setdefault((n, *key), Review(n, run, current)) for n in QUEUES if n in scored}


def memory(dataset: Dataset) -> dict[tuple, Review]:
    """What is put here stays until the dataset changes."""
    return _memory(dataset.first, datasets.revision(dataset))


@lru_cache(maxsize=2)
def _memory(*state: object) -> dict[tuple, Review]:
    return {}


def current_run(dataset: Dataset) -> Run:
    if run := runs.scoring_run(dataset):
        return run
    cure = Cure("Scan it first", command="scan")
    asked = f" of {dataset.question.name!r}" * (len(dataset.questions) > 1)
    raise RelookError(f"{dataset.name!r} has no finished scan{asked} yet.", cure)


def why_only_a_ranking(run: Run, queue: str, label: str = "") -> str:
    """Empty unless the queue's scores could not be checked as chances, for this label or at all."""
    checks = (run.metrics or {})["calibration"].get(queue, {"lacking": ""})
    if label in checks.get("unchecked_labels", ()):
        return "too few posts with this label have several votes"
    return checks["lacking"]


def as_items(post_ids: Collection[int]) -> pd.DataFrame:
    items = pd.DataFrame({"post_id": post_ids}, dtype="int64")
    return items.assign(implication_id=pd.Series(dtype="Int64"))


def highlights(dataset: Dataset, post_ids: Collection[int], about: About) -> pd.DataFrame:
    """label, source and spans, by post_id. A trained model's outlast a rescan."""
    sources = runs.finished(dataset, *runs.FITTING)
    sources = sources[-1:] + [run for run in sources if run.kind == runs.Kind.TRAIN][-1:]
    marked = results.highlights(dataset.workspace, sources, post_ids, {About.LABEL, about})
    marked = marked[marked.spans.map(len) > 0]
    marked = marked.assign(wanted=marked.about == about, trained=marked.source == GRADIENTS)
    marked = marked.sort_values(["wanted", "trained"], kind="stable")
    return marked.drop_duplicates("post_id", keep="last").set_index("post_id")


def is_outdated(dataset: Dataset) -> bool:
    """Whether anything was imported after the current queues were made.

    So they are too if a question has none, as after a change of its kind.
    """
    batches, shown = datasets.revision(dataset).batches, map(runs.scoring_run, dataset.each_part())
    return any(run is None or run.batches != batches for run in shown)
