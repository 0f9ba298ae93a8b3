"""Gathering what a method trains on: vectors, paraphrases, implications, borrowed neighbours."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from relook.core.choices import Method
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe, recipe_for
from relook.core.contrastive.settings import SETTINGS
from relook.core.contrastive.synonyms import replace_synonyms, thesaurus
from relook.core.device import best_device
from relook.core.evaluation.material import Labelled
from relook.core.flags.folds import Examples
from relook.core.standing import Standing
from relook.core.store import datasets
from relook.jobs.context import RunContext
from relook.jobs.embedding import embedded
from relook.jobs.plans import sentence_encoder

ABOUT_MATERIAL = ("sentence_encoder", "paraphrases")


def recipe_of(context: RunContext, settings: dict[str, Any], posts: int) -> Recipe:
    device = best_device().type
    chosen = {name: settings[name] for name in SETTINGS.keys() - ABOUT_MATERIAL if name in settings}
    recipe = recipe_for(settings["method"], posts, device == "cuda", **chosen)
    context.record(recipe=asdict(recipe), device=device)
    return recipe


def training_posts(
    context: RunContext,
    settings: dict[str, Any],
    standing: Standing,
    shares: np.ndarray,
    rows: np.ndarray,
) -> Posts:
    """These rows alone, so that nothing of the other posts can reach the model."""
    method = settings["method"]
    posts = Posts(standing.posts.text.to_numpy(object), shares)[rows]
    embed = partial(
        embedded, context, settings.get("sentence_encoder") or sentence_encoder(context.dataset)
    )
    if method == Method.SHAREDCON:
        return replace(posts, vectors=embed(posts.texts.tolist(), "Embedding posts"))
    if method not in (Method.AUGCON, Method.IMPCON):
        return posts

    paraphrases = np.full(len(rows), "", dtype=object)
    if column := settings.get("paraphrases"):
        paraphrases[:] = [
            text.strip() for text in np.array(standing.metadata_column(column), object)[rows]
        ]
    if len(lacking := np.flatnonzero(paraphrases == "")):
        synonyms = thesaurus(posts.texts.tolist(), partial(embed, stage="Finding synonyms"))
        rng = np.random.default_rng(settings["seed"])
        paraphrases[lacking] = [replace_synonyms(t, synonyms, rng) for t in posts.texts[lacking]]
    written = standing.live_implications.groupby("post_id").text.agg(list).to_dict()
    implications = (written.get(post_id, []) for post_id in standing.posts.index[rows])
    return replace(posts, paraphrases=paraphrases, implications=np.fromiter(implications, object))


def borrowed_posts(context: RunContext, own: Examples) -> Examples | None:
    """Other datasets' training posts with several votes, less the duplicates of this one's."""
    texts, disagreed = [], []
    for dataset_id in context.settings["borrow"]:
        standing = datasets.load(datasets.with_id(context.workspace, dataset_id))
        other = Labelled.of(standing, context.settings.get("mapping", {})).examples
        usable = other.repeated & standing.posts.split.isin(["train", ""]).to_numpy()
        for row in np.flatnonzero(usable & ~np.isin(other.groups, own.groups)):
            texts.append(other.texts[row])
            disagreed.append(other.split[row])
    # Their labels are their own; two votes are enough to say whether the voters agreed.
    counts = np.where(np.array(disagreed, dtype=bool)[:, None], [1, 1], [2, 0])
    return Examples(texts, counts, np.zeros(len(texts), dtype=bool)) if texts else None
