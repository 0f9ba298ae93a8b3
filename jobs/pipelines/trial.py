"""One trial of an experiment: fit on train, choose the epoch on dev, then guess the test posts."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from relook.core.choices import DIRECT, Method, Task
from relook.core.contrastive.crossfit import read_pool
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.neighbourhood import DOMAIN_SPECIFIC, GENERAL
from relook.core.contrastive.trainer import train
from relook.core.experiments.material import AGREEMENT, Labelled
from relook.core.experiments.trials import with_best_models
from relook.core.signals.metrics import confusion, macro_f1
from relook.core.signals.verdicts import verdicts
from relook.core.store import datasets, evaluations, locks, runs
from relook.core.store.evaluations import Evaluation
from relook.jobs import sweeps
from relook.jobs.context import RunContext
from relook.jobs.embedding import pinned
from relook.jobs.material import borrowed_posts, recipe_of, sound_checkpoints, training_posts


def run(context: RunContext) -> None:
    settings = context.settings | sweeps.suggested(context)
    others = [*settings["borrow"], *(pair[0] for pair in settings["test_on"])]
    revisions = {n: datasets.revision(datasets.with_id(context.workspace, n)) for n in others}
    context.record(revisions=revisions | {context.dataset.id: context.revision})
    snapshot = context.load()
    own = Labelled.of(snapshot, settings["mapping"])
    direct = settings["method"] == DIRECT
    labels, shares = (AGREEMENT, own.agreement) if direct else (own.labels, own.examples.shares)
    rows, dev, _ = own.checked_splits(context.dataset.name, direct)

    recipe = recipe_of(context, settings, own.examples.texts, len(rows))
    values = None if direct else own.examples.values
    posts = training_posts(context, settings, snapshot, shares, rows, values)
    start = Encoder.start(pinned(context, recipe.encoder), labels, recipe)
    validation = Posts(snapshot.posts.text.to_numpy(object), shares, values=values)[dev]
    progress = context.stage("Training")
    encoder, history = train(start, posts, validation, recipe, progress, sound_checkpoints(context))
    encoder.save(context.workspace.model_folder(context.run.id))

    dev_score = max((epoch["macro_f1"] for epoch in history.epochs), default=0.0)
    judge = Judge(context, encoder, own)
    tested = list(judge.classifier(direct, dev_score, f"epoch {history.best_epoch}"))
    if recipe.method == Method.INFONCE:
        tested += judge.neighbourhoods()
    metrics = {"history": history.condensed(), "dev_macro_f1": dev_score, "posts": len(rows)}
    context.publish(metrics, evaluations=evaluations.rows(tested))
    shutil.rmtree(context.checkpoints, ignore_errors=True)
    _keep_only_best_models(context)


@dataclass(frozen=True)
class Judge:
    context: RunContext
    encoder: Encoder
    own: Labelled

    def classifier(self, direct: bool, dev_score: float, details: str) -> Iterator[Evaluation]:
        values = None if direct else self.own.examples.values
        for dataset_id, tested, rows in self._test_posts():
            truth = tested.truth(self.encoder.labels, direct)
            if len(rows := rows[truth[rows] >= 0]):
                tokens = self.encoder.tokenize([tested.examples.texts[row] for row in rows])
                reading = self.encoder.read(tokens, self.context.stage("Testing"))
                yield Evaluation(
                    *(self.context.run.id, dataset_id, Task.DIRECT if direct else Task.LABELS),
                    *(self.encoder.labels, dev_score, details),
                    *(tested.post_ids[rows], truth[rows], verdicts(reading.probabilities, values)),
                )

    def neighbourhoods(self) -> Iterator[Evaluation]:
        context, examples = self.context, self.own.examples
        rows = self.own.splits.test[examples.repeated[self.own.splits.test]]
        if not len(rows):
            return
        pool, dev, test = (
            read_pool(self.encoder, examples, some, context.stage(f"Embedding the {name} posts"))
            for name, some in self.own.splits._asdict().items()
        )
        pools = [(Task.DOMAIN_SPECIFIC, pool, DOMAIN_SPECIFIC)] if len(pool.vectors) else []
        if borrowed := borrowed_posts(context, examples):
            progress = context.stage("Embedding the borrowed posts")
            others = read_pool(self.encoder, borrowed, progress=progress)
            pools.append((Task.GENERAL, pool + others, GENERAL))
        for task, pool, fallback in pools:
            rule = pool.search(dev, fallback)
            on_dev = confusion(dev.disagreed, pool.vote(dev.vectors, rule)[1], 2)
            source = " (the paper's: too few dev posts)" if rule is fallback else ""
            yield Evaluation(
                *(context.run.id, context.dataset.id, task, AGREEMENT),
                *(float(macro_f1(on_dev)), f"n = {rule.size}, margin {rule.margin}{source}"),
                *(self.own.post_ids[rows], test.disagreed, pool.vote(test.vectors, rule)[1]),
            )

    def _test_posts(self) -> Iterator[tuple[int, Labelled, np.ndarray]]:
        own, settings = self.own, self.context.settings
        yield self.context.dataset.id, own, own.splits.test
        seen = own.examples.groups[np.concatenate([own.splits.train, own.splits.dev])]
        for dataset_id, also_trained_on in settings["test_on"]:
            dataset = datasets.with_id(self.context.workspace, dataset_id)
            other = Labelled.of(datasets.load(dataset), settings["mapping"])
            rows = other.rows_for_testing(also_trained_on)
            yield dataset_id, other, rows[~np.isin(other.examples.groups[rows], seen)]


def _keep_only_best_models(context: RunContext) -> None:
    """A sweep's models would fill a disk."""
    trials = runs.trials(context.workspace, context.settings["experiment"])
    with locks.holding(context.workspace, locks.MODELS):
        for run_id in {run.id for run in trials if run.metrics} - with_best_models(trials):
            shutil.rmtree(context.workspace.model_folder(run_id), ignore_errors=True)
