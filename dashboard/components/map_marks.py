"""The anchors and names that map.js lays over the dots, and the texts that it shows on hovering."""

from typing import Any

import numpy as np
import pandas as pd

from relook.core.browsing import clusters, topics
from relook.core.browsing.regions import Regions
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, Run, browsing
from relook.dashboard import downloads, session
from relook.dashboard.components import cluster, topic
from relook.dashboard.components.colours import label_colour
from relook.dashboard.components.masking import masked, masker

LONGEST_TIP = 300  # characters


def marks(
    current: CurrentLabels,
    run: Run,
    posts: pd.DataFrame,
    lit: pd.DataFrame | None,
    ground: Regions,
    open_cluster: int | None,
    open_topic: int | None,
) -> dict[str, Any]:
    """Those with none of the `lit` posts are dim."""
    dataset = current.dataset

    def described(
        named: pd.DataFrame, titles: dict[int, str], by: str, opened: int | None
    ) -> pd.DataFrame:
        return named.assign(
            title=named.index.map(titles),
            isOpen=named.index == opened,
            isDim=False if lit is None else ~named.index.isin(np.flatnonzero(np.bincount(lit[by]))),
        ).rename_axis(by)

    own = clusters.named(dataset, run).sort_values("size", ascending=False, kind="stable")
    anchors = posts[["x", "y"]].iloc[current.rows(own.anchor_id)].set_axis(own.index)
    anchors = anchors.assign(
        isOwn=own["name"] != "", colour=[label_colour(one, current.labels) for one in own.label]
    )
    anchors = described(anchors.dropna(), cluster.titles(dataset, run), "cluster", open_cluster)
    names = ground.centres.assign(isOwn=topics.named(dataset, run).own_name != "")
    names = described(names, topic.titles(dataset, run), "topic", open_topic)
    return {
        "anchors": anchors.reset_index().to_dict("records"),
        "topics": names.reset_index().to_dict("records"),
        "texts": None if session.preferences().blur else _texts(dataset),
    }


def legend(keys: dict[str, str], is_hidden: bool) -> list[tuple[str, str]]:
    """For a saved picture. Blurring hides the values of a user's column."""
    hides = is_hidden and session.preferences().blur
    return [] if hides else [(masked(words), colour) for words, colour in keys.items()]


def _texts(dataset: Dataset) -> str:
    """The address at which a post's text is, with the reader's masks."""
    user, mask = session.user(), masker()

    def text(post_id: str) -> str:
        found = browsing.texts(user, dataset, [int(post_id)]) if post_id.isdecimal() else []
        words = " ".join(mask("".join(found)).split())
        return words if len(words) <= LONGEST_TIP else words[:LONGEST_TIP] + "…"

    return downloads.address_of(f"texts {session.preferences().masked_words}", text)
