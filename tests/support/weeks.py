"""Weekly batches of simple posts, whose true labels follow from their words."""

import numpy as np
import pandas as pd

import relook

WORDS = {
    "hostile": ["hate", "stupid", "lazy", "thieves", "dirty", "liars", "leave", "ruin"],
    "harmless": ["love", "kind", "good", "friends", "happy", "lovely", "music", "welcome"],
}
SWAPPED = {"hostile": "harmless", "harmless": "hostile"}


def week(number, posts, hostile=0.5, subject="the town"):
    rng = np.random.default_rng(number)
    labels = np.where(rng.random(posts) < hostile, "hostile", "harmless")
    texts = [
        f"{' '.join(rng.choice(WORDS[label], 4))} {subject} {number}x{post}"
        for post, label in enumerate(labels)
    ]
    return pd.DataFrame({"text": texts, "label": labels})


def inverted(posts):
    return posts.assign(label=posts.label.map(SWAPPED))


def import_weeks(*weeks, name="d"):
    for posts in weeks:
        relook.import_data(posts, name)
