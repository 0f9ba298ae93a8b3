"""Gathering what a method trains on: vectors, paraphrases, implications, borrowed neighbours."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.choices import Method
from relook.core.contrastive import checkpoints
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe, recipe_for
from relook.core.contrastive.settings import SETTINGS
from relook.core.contrastive.synonyms import replace_synonyms, thesaurus
from relook.core.dataset.snapshot import Snapshot
from relook.core.experiments.job_settings import chosen_encoder
from relook.core.experiments.material import Labelled
from relook.core.signals.folds import Examples
from relook.core.store import datasets
from relook.jobs.context import RunContext
from relook.jobs.devices import use_torch
from relook.jobs.embedding import embedded, in_english, sentence_encoder

ABOUT_MATERIAL = ("sentence_encoder", "paraphrases")


def recipe_of(
    context: RunContext, settings: dict[str, Any], texts: list[str], posts: int
) -> Recipe:
    device = use_torch(context)
    chosen = {name: settings[name] for name in SETTINGS.keys() - ABOUT_MATERIAL if name in settings}
    english = in_english(context, texts)
    recipe = recipe_for(settings["method"], posts, device == "cuda", english=english, **chosen)
    context.record(recipe=asdict(recipe))
    return recipe


def sound_checkpoints(context: RunContext) -> Path:
    """The run's folder of checkpoints, less any that are damaged."""
    for file in context.checkpoints.glob("*.pt"):
        if not checkpoints.is_sound(file):
            file.unlink(missing_ok=True)
            context.notify("A checkpoint was damaged, so that part is trained again.")
    return context.checkpoints


def training_posts(
    context: RunContext,
    settings: dict[str, Any],
    snapshot: Snapshot,
    shares: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray | None,
) -> Posts:
    """These rows alone, so that nothing of the other posts can reach the model."""
    method = settings["method"]
    posts = Posts(snapshot.posts.text.to_numpy(object), shares, values=values)[rows]
    if method not in SETTINGS["sentence_encoder"].methods:
        return posts
    chosen = settings.get("sentence_encoder") or chosen_encoder(context.dataset)
    embed = partial(embedded, context, sentence_encoder(context, chosen, posts.texts.tolist()))
    if method == Method.SHAREDCON:
        return replace(posts, vectors=embed(posts.texts.tolist(), "Embedding posts"))

    paraphrases = np.full(len(rows), "", dtype=object)
    if column := settings.get("paraphrases"):
        paraphrases[:] = [
            text.strip() for text in np.array(snapshot.metadata_column(column), object)[rows]
        ]
    if len(lacking := np.flatnonzero(paraphrases == "")):
        synonyms = thesaurus(posts.texts.tolist(), partial(embed, stage="Finding synonyms"))
        rng = np.random.default_rng(settings["seed"])
        paraphrases[lacking] = [replace_synonyms(t, synonyms, rng) for t in posts.texts[lacking]]
    written = snapshot.live_implications.groupby("post_id").text.agg(list).to_dict()
    implications = (written.get(post_id, []) for post_id in snapshot.posts.index[rows])
    return replace(posts, paraphrases=paraphrases, implications=np.fromiter(implications, object))


def borrowed_posts(context: RunContext, own: Examples) -> Examples | None:
    """Other datasets' training posts with several votes, less the duplicates of this one's."""
    texts, disagreed = [], []
    for dataset_id in context.settings["borrow"]:
        snapshot = datasets.load(datasets.with_id(context.workspace, dataset_id))
        other = Labelled.of(snapshot, context.settings.get("mapping", {})).examples
        usable = other.repeated & snapshot.posts.split.isin(["train", ""]).to_numpy()
        for row in np.flatnonzero(usable & ~np.isin(other.copies, own.copies)):
            texts.append(other.texts[row])
            disagreed.append(other.disagreed[row])
    # Their labels are their own; two votes are enough to say whether the voters agreed.
    counts = np.where(np.array(disagreed, dtype=bool)[:, None], [1, 1], [2, 0])
    return Examples(texts, counts, np.zeros(len(texts), dtype=bool)) if texts else None
