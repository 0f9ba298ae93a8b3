"""Showing users' text as text. Markdown would fetch any image that a post or a label names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape

import pandas as pd
import streamlit as st

from relook.core.errors import RelookError
from relook.core.flags.signal import Span
from relook.dashboard.components.colours import label_colour


def plain(text: str) -> str:
    """For the places where Streamlit reads Markdown: buttons, captions, alerts and the like."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Escapes alone do not stop bare addresses from becoming links, or :names: from becoming icons.
    return re.sub(r"(\\[:@]|(?i:www))", "\\1\u2060", escaped)


@contextmanager
def errors_as_toasts() -> Iterator[None]:
    """For a button's callback, which runs before the page does."""
    try:
        yield
    except RelookError as error:
        st.toast(plain(str(error)), duration="long")


def in_chart(text: str) -> str:
    """Plotly reads a few HTML tags, links among them."""
    return escape(text, quote=False)


def marked(text: str, spans: Sequence[Span]) -> str:
    """As HTML, with each span shaded by how hard it pulls, and underlined if it pulls away."""
    parts, done = [], 0
    for start, end, pull in spans:
        mark = f'<mark class="{"towards" if pull > 0 else "away"}" style="--pull:{abs(pull):.2f}">'
        parts += [escape(text[done:start]), mark, escape(text[start:end]), "</mark>"]
        done = end
    return "".join([*parts, escape(text[done:])]).strip()


def legend(highlight: pd.Series) -> None:
    towards = f"“{highlight.label}”" if highlight.label else "a split vote"
    st.html(
        f'<div class="legend">Words that pull <mark class="towards">towards {escape(towards)}'
        f'</mark> and <mark class="away">away from it</mark>, by {escape(highlight.source)}</div>'
    )


def card(
    text: str, facts: str, *, context: str = "", main: bool = False, spans: Sequence[Span] = ()
) -> str:
    before = f'<div class="context" dir="auto">{escape(context)}</div>' if context else ""
    return (
        f'<div class="card{" main" if main else ""}">{before}'
        f'<div class="text" dir="auto">{marked(text, spans)}</div>'
        f'<div class="facts">{escape(facts)}</div></div>'
    )


def post_cards(posts: pd.DataFrame) -> None:
    if len(posts):
        st.html("".join(card(post.text, post_facts(post)) for _, post in posts.iterrows()))


def post_facts(post: pd.Series) -> str:
    facts = post.shown_label, post.votes and f"votes: {post.votes}", post.status
    return " · ".join(filter(None, facts))


def vote_chips(votes: pd.DataFrame, labels: list[str]) -> None:
    chips = [
        f'<span class="chip" style="background:{label_colour(label, labels)}40">'
        f"{escape(label)} <small>{escape(_short(annotator))}</small></span>"
        for label, annotator in sorted(zip(votes.label, votes.annotator, strict=True))
    ]
    st.html(f"<div>{''.join(chips) or 'No votes yet.'}</div>")


def reason(words: str) -> None:
    st.html(f'<div class="reason">{escape(words)}</div>')


def _short(name: str) -> str:
    return name if len(name) <= 14 else f"…{name[-6:]}"
