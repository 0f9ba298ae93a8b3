"""Is my model wrong, or the label?"""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import scored, with_text
from relook.core.dataset.opinion import Subject
from relook.core.errors import counted
from relook.core.exporting.formats import as_file
from relook.core.opinions.comparing import Comparison
from relook.core.services import Dataset, batches, opinions
from relook.dashboard import downloads, session
from relook.dashboard.components import bulk, cards, choices, jobs, paging
from relook.dashboard.components.text import plain

TITLES = {
    "label": "The label is likelier wrong",
    "close": "Close calls",
    "model": "The model is likelier wrong",
}
METHOD = (
    "Relook judges this from the votes, its own models and any other opinions, without this one. "
    "A close call is a label that more likely stands, but that Relook flags all the same. "
    "A label that a reviewer chose is taken as right. Brackets hold 95% intervals."
)


def show(dataset: Dataset) -> None:
    user, current = session.user(), session.current_labels(dataset)
    every = opinions.table(user, dataset)
    if not (names := every.name[every.about == Subject.LABELS].tolist()):
        st.info("Add a model's opinion on the labels, to see where the two differ.")
        return
    if not (run := session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "The comparison")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        gone = "There is no opinion named “{}”. It may have been undone."
        name = choices.one_of("Opinion", "opinion", names, gone=gone, width=260)
        state = dataset.view, name, run.id, current.revision, batches.marks(user, dataset)
        comparison = session.cached(partial(opinions.compare, user, dataset, name), "fault", *state)
        downloads.button("Download CSV", f"{name}-differences.csv", partial(_file, comparison))
        bulk.undo_button(dataset)
    st.markdown(plain(str(comparison)), help=METHOD)
    posts, (by_label, close, by_model) = scored(current, run), comparison.sides
    # Each starts with its clearest cases.
    sides = {"label": by_label, "close": close, "model": by_model[::-1]}
    for column, (side, own) in zip(st.columns(3), sides.items(), strict=True):
        with column, st.container(gap="xsmall"):
            st.markdown(f"**{TITLES[side]}:** {counted(len(own), 'post')}")
            if len(own):
                with st.container(horizontal=True, gap="xsmall"):
                    bulk.buttons(current, posts.loc[own.index])
            above = st.container()
            part = paging.pages(f"{side}-page", len(own), cards.LISTED, name)
            above.html(_cards(dataset, own.iloc[part], current.labels))


def _cards(dataset: Dataset, differing: pd.DataFrame, labels: list[str]) -> str:
    rows, _ = with_text(dataset, differing, quoted=True)
    listed = (
        cards.post_card(
            post,
            labels,
            f"the model says “{post.verdict}”, {post.chance:.0%}",
            cards.masked_html(post.reason, "implication"),
        )
        for post in rows.itertuples()
    )
    return cards.scrolling(listed)


def _file(comparison: Comparison) -> bytes:
    return as_file(comparison.posts, "csv")
