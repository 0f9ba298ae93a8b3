"""One post with its history, at an address that can be shared."""

import streamlit as st

from relook.core.errors import RelookError
from relook.core.review.queues import as_items
from relook.core.services import browsing
from relook.dashboard import session
from relook.dashboard.components import deck

GONE = "This post has gone, as its import was undone."


def show() -> None:
    dataset, key = session.dataset(), st.query_params.get("id")
    if not key:
        raise RelookError("This address names no post. Open one from Posts, Map or Review.")
    items = as_items(browsing.post_ids(session.user(), dataset, [key]))
    st.text(f"Post {key}")
    deck.show(dataset, "", lambda: deck.Deck(items, part=key, when_empty=GONE))
