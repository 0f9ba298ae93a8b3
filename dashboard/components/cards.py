"""Posts as HTML. Every piece of a user's text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import with_text
from relook.core.review.evidence import Row
from relook.core.services import Dataset
from relook.core.signals.signal import Span
from relook.dashboard import navigation
from relook.dashboard.components.colours import label_colour
from relook.dashboard.components.masking import masked

LISTED = 30


def masked_html(text: str, kind: str = "text", spans: Sequence[Span] = ()) -> str:
    """Each span is shaded by how hard it pulls, and underlined if it pulls away."""
    text, parts, done = masked(text), [], 0
    for start, end, pull in spans:
        mark = f'<mark class="{"towards" if pull > 0 else "away"}" style="--pull:{abs(pull):.2f}">'
        parts += [escape(text[done:start]), mark, escape(text[start:end]), "</mark>"]
        done = end
    inner = "".join([*parts, escape(text[done:])]).strip()
    return f'<div class="{kind} blurred" dir="auto" tabindex="-1">{inner}</div>' if inner else ""


def card(body: str, facts: str, kind: str = "") -> str:
    """Both `body` and `facts` are HTML."""
    return f'<div class="card {kind}">{body}<div class="facts">{facts}</div></div>'


def facts(*words: str) -> str:
    # Isolated, so that a right-to-left label does not reorder its neighbours.
    return " · ".join(f"<bdi>{escape(one)}</bdi>" for one in words if one)


def anchor_tag(address: str, words: str, extra: str = "") -> str:
    return f'<a href="{escape(address)}" target="_blank" {extra}>{words}</a>'


def chip(label: str, labels: list[str], small: str = "") -> str:
    return (
        f'<span class="chip" style="background:{label_colour(label, labels)}40">'
        f"<bdi>{escape(label)}</bdi> <small>{escape(small)}</small></span>"
    )


def post_card(post: Row, labels: list[str], remark: str = "", more: str = "") -> str:
    said = facts(post.votes, post.status, remark)
    link = anchor_tag(navigation.link("post", id=post.key), "open")
    about = f"{chip(post.shown_label, labels)}{said}{' · ' if said else ''}{link}"
    return card(masked_html(post.text) + more, about)


def post_list(dataset: Dataset, posts: pd.DataFrame, total: int, height: int, remark: str) -> None:
    """The first of some `scored` posts, each with its implications and its value of `remark`."""
    shown, snapshot = with_text(dataset, posts.head(LISTED))
    written = snapshot.live_implications
    cards = [
        post_card(
            post,
            snapshot.labels,
            _remark(remark, getattr(post, remark)),
            implication_lines(written.text[written.post_id == post.Index], 2),
        )
        for post in shown.itertuples()
    ]
    if total > len(cards):
        cards.append(f'<p class="legend">These are the first {len(cards)} of {total:,}.</p>')
    st.html(f'<div class="scroll" style="max-height:{height}px">{"".join(cards)}</div>')


def implication_lines(texts: Iterable[str], most: int | None = None) -> str:
    distinct = list(dict.fromkeys(texts))
    lines = [f"→ {text}" for text in distinct[:most]]
    more = f"  (and {len(distinct) - len(lines)} more)" if len(distinct) > len(lines) else ""
    return masked_html("\n".join(lines) + more, "implication")


def _remark(name: str, value: float) -> str:
    if pd.isna(value):
        return ""
    if name == "distance":
        return f"distance {value:.2f}" if value else "◆ the anchor"
    return f"{value:.0%} alike" if name == "likeness" else f"doubt {value:.2f}"
