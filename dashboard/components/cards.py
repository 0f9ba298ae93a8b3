"""Posts as HTML. Every piece of a user's text is escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import with_text, worst
from relook.core.review.evidence import Row
from relook.core.services import Dataset
from relook.core.signals.signal import Span
from relook.dashboard import address
from relook.dashboard.components import paging
from relook.dashboard.components.colours import label_colour
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import in_html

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
    return " · ".join(f"<bdi>{in_html(one)}</bdi>" for one in words if one)


def link_tag(target: str, words: str, extra: str = "") -> str:
    return f'<a href="{escape(target)}" target="_blank" {extra}>{words}</a>'


def chip(label: str, labels: list[str], small: str = "") -> str:
    return (
        f'<span class="chip" style="background:{label_colour(label, labels)}40">'
        f"<bdi>{in_html(label)}</bdi> <small>{in_html(small)}</small></span>"
    )


def spread(counts: Mapping[str, int], labels: list[str]) -> str:
    """A bar with a stretch for each label."""
    parts = (
        f'<span style="flex:{n};background:{label_colour(name, labels)}"></span>'
        for name, n in counts.items()
    )
    return f'<div class="spread">{"".join(parts)}</div>'


def share(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.0%}"


def status(subject: Row) -> str:
    """Of a post or an implication."""
    return '<b class="conflict">in conflict</b>' if subject.conflict else facts(subject.status)


def post_card(post: Row, labels: list[str], remark: str = "", more: str = "") -> str:
    link = link_tag(address.link("post", id=post.key), "open")
    said = " · ".join(filter(None, [facts(post.votes), status(post), facts(remark), link]))
    return card(masked_html(post.text) + more, chip(post.shown_label, labels) + said)


def post_list(dataset: Dataset, posts: pd.DataFrame, by: str, about: object) -> None:
    """Some `scored` posts with their implications, ordered `by` a score, or nearest first."""
    above, part = st.container(), paging.pages("list-page", len(posts), LISTED, about)
    first = posts.nsmallest(part.stop, by) if by == "distance" else worst(posts, by, part.stop)
    shown, snapshot = with_text(dataset, first.iloc[part], quoted=True)
    written = snapshot.live_implications
    cards = [
        post_card(
            post,
            snapshot.labels,
            _remark(by, getattr(post, by)),
            implication_lines(written.text[written.post_id == post.Index], 2),
        )
        for post in shown.itertuples()
    ]
    above.html(scrolling(cards))


def scrolling(cards: Iterable[str]) -> str:
    """A list that takes the window's spare height."""
    return f'<div class="scroll fill">{"".join(cards)}</div>'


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
