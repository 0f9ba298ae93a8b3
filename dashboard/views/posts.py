"""All posts as a table, with filters and bulk decisions."""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import with_text, worst
from relook.core.errors import counted
from relook.core.flags.queue import post_scores
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.evidence import Row
from relook.core.services import browsing
from relook.dashboard import address, session
from relook.dashboard.components import bulk, cards, cluster, filters, paging, table
from relook.dashboard.components.table import Column

PAGE = 100
AS_IMPORTED, ALIKE = "imported", "likeness"


def show() -> None:
    dataset = address.dataset()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    wanted = filters.ask(current, run)
    posts = browsing.posts(session.user(), current, run, wanted)
    with st.container(horizontal=True, vertical_alignment="center"):
        _actions(current, posts, "found" if wanted else "in all", can_compare=bool(run))
    if posts.empty:
        st.info("No post matches. Try fewer words or filters.")
        return

    columns = _columns(current.labels, cluster.titles(dataset, run), ALIKE in posts)
    name, default = ("alike-order", ALIKE) if ALIKE in posts else ("order", post_scores()[0].column)
    order, above = table.order(name, columns, default), st.container()
    part = paging.pages("page", len(posts), PAGE, (wanted, order))
    ranked = posts.sort_index() if order == AS_IMPORTED else worst(posts, order, part.stop)
    rows, _ = with_text(dataset, ranked.iloc[part], quoted=True)
    with above:
        table.show(name, columns, {row.Index: row for row in rows.itertuples()}, order, ticks=True)
    filters.prepare_search(current)


def _actions(current: CurrentLabels, posts: pd.DataFrame, verb: str, can_compare: bool) -> None:
    """For the ticked posts while there are any, and otherwise for all that were found."""
    st.markdown(f"**{counted(len(posts), 'post')} {verb}**", width="content")
    ids = table.ticked()
    ticked = posts[posts.index.isin(ids)] if ids else posts[:0]
    if ids:
        hidden = len(ids) - len(ticked)
        words = f"{len(ticked):,} ticked" + f", and {hidden:,} not among these" * bool(hidden)
        with st.container(key="chips-ticked", width="content"):
            filters.chip(words, "untick", table.clear_ticks)
    if len(ticked):
        bulk.buttons(current, ticked, "Decide ticked", table.clear_ticks)
    elif len(posts) and not ids:
        bulk.buttons(current, posts)
    if len(ticked) == 1 and can_compare:
        key = with_text(current.dataset, ticked)[0].key.iloc[0]
        st.button("More like this", on_click=_find_like, args=[key])
    bulk.undo_button(current.dataset)


def _find_like(key: str) -> None:
    filters.find_like(key)
    table.clear_ticks()


def _columns(labels: list[str], titles: dict[int, str], with_likeness: bool) -> list[Column]:
    def post(row: Row) -> str:
        link = cards.link_tag(address.link("post", id=row.key), cards.facts(f"Post {row.key}"))
        said = cards.facts(row.votes and f"Votes: {row.votes}", titles.get(row.cluster, ""))
        return f'{cards.masked_html(row.text)}<div class="facts">{link}{said and " · "}{said}</div>'

    def status(row: Row) -> str:
        return f'{cards.status(row)}<div class="facts">{cards.facts(row.reviewer)}</div>'

    def score(name: str, row: Row) -> str:
        return "" if pd.isna(value := getattr(row, name)) else f"{value:.2f}"

    numbers = [("Alike", "The cosine with the chosen post.", ALIKE)] * with_likeness
    numbers += [(one.title, one.help, one.column) for one in post_scores()]
    return [
        Column("Post", post, "Click for the order in which they came.", AS_IMPORTED, "wide"),
        Column("Label", lambda row: cards.chip(row.shown_label, labels)),
        *(Column(title, partial(score, by), help, by, "number") for title, help, by in numbers),
        Column("Status", status),
    ]
