"""A cluster: what it is called, what it holds and how far annotators agree on it."""

import pandas as pd
import streamlit as st

from relook.core.browsing import clusters
from relook.core.dataset.votes import tally
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, Run, browsing
from relook.dashboard import address, session
from relook.dashboard.components import bulk, cards, choices, naming
from relook.dashboard.components.masking import masker
from relook.dashboard.components.text import plain

CONTESTED_HELP = (
    "The share of its posts whose votes split, or that a reviewer marked as contested. A post with "
    "one vote counts by its forecast."
)
FLAGGED_HELP = "The share of its posts that are flagged as likely wrong labels."


def titles(dataset: Dataset, run: Run | None) -> dict[int, str]:
    """Its name, else its first terms, which blurring hides."""
    if not run:
        return {}
    blur, mask = session.preferences().blur, masker()
    return {
        one.Index: mask(one.name or (not blur and ", ".join(one.terms.split(", ")[:2])) or "")
        or f"Cluster {one.Index}"
        for one in clusters.named(dataset, run).itertuples()
    }


def opened(choice: str, current: CurrentLabels, run: Run) -> int | None:
    return choices.number_among(choice, lambda: titles(current.dataset, run), "cluster")


def show(current: CurrentLabels, run: Run, posts: pd.DataFrame, number: int, choice: str) -> None:
    """`posts` are the `scored` ones that pass the filters."""
    dataset, table = current.dataset, session.measured_clusters(current, run)
    one, named = table.loc[number], titles(dataset, run)
    members = posts[posts.cluster == number]
    heading = f"<b>{cards.facts(named[number])}</b> {cards.chip(one.label, current.labels)}"
    st.html(
        cards.card(
            heading + cards.masked_html(one.terms, "implication"), _figures(one, current.labels)
        )
    )
    with st.container(horizontal=True, gap="xsmall"):
        if len(members):
            bulk.buttons(current, members)
        naming.button("cluster", browsing.name_cluster, dataset, number, one["name"])
    if one.rival:
        words = f"Nearest of another label ({table.label[one.rival]}): {named[one.rival]}"
        st.button(
            plain(words),
            type="tertiary",
            icon=":material/arrow_forward:",
            on_click=address.put,
            args=(choice, str(one.rival)),
        )
    cards.post_list(dataset, members, "distance", about=(run.id, number))


def _figures(one: pd.Series, labels: list[str]) -> str:
    votes = {label: one[f"votes_{label}"] for label in labels}
    rates = [("contested", one.contested, CONTESTED_HELP), ("flagged", one.flag_rate, FLAGGED_HELP)]
    said = [
        f'<abbr title="{help}">{rate:.0%} {name}</abbr>'
        for name, rate, help in rates
        if pd.notna(rate)
    ]
    return (
        " · ".join([counted(one["size"], "post"), *said])
        + cards.spread(votes, labels)
        + cards.facts(f"Votes: {tally(votes.values(), labels) or 'none'}")
    )
