"""The page that a round's link opens. It is all that an annotator sees."""

from html import escape

import streamlit as st

from relook.core.services import answering
from relook.dashboard import session
from relook.dashboard.components import answer_deck
from relook.dashboard.components.cards import facts


def show() -> None:
    if token := st.query_params.get("link", ""):
        return answer_deck.show(token)
    st.info("Open the link that your lead sent you, to answer a round.")
    links = [
        f'<li><a href="{escape(one.link)}">{facts(one.dataset.name)}, round {one.number}</a></li>'
        for one in answering.joined(session.user())
        if not one.closed
    ]
    if links:
        st.html(f"<p>Or go on with:</p><ul>{''.join(links)}</ul>")
    answer_deck.OUTBOX.connect("answers-outbox")
