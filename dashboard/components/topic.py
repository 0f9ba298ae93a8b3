"""A topic: its labels, how far annotators agree on it, and where its labels are inconsistent."""

from typing import Any

import pandas as pd
import streamlit as st

from relook.core.browsing import topics
from relook.core.browsing.posts import scored, with_text
from relook.core.dataset.snapshot import UNLABELLED
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, Run
from relook.core.services import topics as services
from relook.dashboard import address, session
from relook.dashboard.components import bulk, cards, choices, naming, rules, table
from relook.dashboard.components.cluster import CONTESTED_HELP
from relook.dashboard.components.masking import masker
from relook.dashboard.components.table import Column

BEYOND_HELP = (
    "How much more contested it is than other posts with the same labels, in points. It is bold "
    "where chance alone would hardly give that. There the guideline may be unclear. The order is "
    "by the low end of the interval, so that a small topic does not lead by luck."
)
NO_PAIRS = "No two near-alike posts here have different labels."


def titles(dataset: Dataset, run: Run | None) -> dict[int, str]:
    """Its name. Blurring hides one that was made of the posts' words."""
    if not run:
        return {}
    names, mask = topics.names(dataset, run).to_dict(), masker()
    if session.preferences().blur:
        names = {n: own or f"Topic {n}" for n, own in topics.named(dataset, run).own_name.items()}
    return {number: mask(name) for number, name in names.items()}


def opened(choice: str, current: CurrentLabels, run: Run) -> int | None:
    return choices.number_among(choice, lambda: titles(current.dataset, run), "topic")


def listing(current: CurrentLabels, run: Run, name: str, opening: str, brief: bool = False) -> None:
    def title(row: Any) -> str:
        mix = cards.spread(_mix(row, current), current.labels)
        return f"<button>{cards.facts(row['title'])}</button>{mix}"

    columns = [
        Column("Topic", title, "", "title", "wide"),
        Column("Posts", lambda row: f"{row['size']:,}", "", "size", "number"),
        Column(
            "Contested",
            lambda row: cards.share(row["contested"]),
            CONTESTED_HELP,
            "contested",
            "number",
        ),
        Column("Beyond its labels", _beyond, BEYOND_HELP, "low", "number"),
    ][: 3 if brief else None]
    order = table.order(name, columns, "size" if brief else "low")
    rows = session.measured_topics(current, run).assign(title=titles(current.dataset, run))
    rows = rows.sort_values(order, ascending=order == "title", kind="stable")
    if not (brief or address.get(opening)):
        address.put(opening, str(rows.index[0]))
    table.show(name, columns, rows.to_dict("index"), order, opening=opening)


def show(current: CurrentLabels, run: Run, posts: pd.DataFrame, number: int) -> None:
    """`posts` are the `scored` ones that pass the filters."""
    dataset, one = current.dataset, session.measured_topics(current, run).loc[number]
    members = posts[posts.topic == number]
    heading = f"<b>{cards.facts(titles(dataset, run)[number])}</b>"
    st.html(
        cards.card(heading + cards.masked_html(one.phrases, "implication"), _figures(one, current))
    )
    pairs = session.topic_pairs(current, run, number)
    with st.container(horizontal=True, gap="xsmall"):
        if len(members):
            bulk.buttons(current, members)
        naming.button("topic", services.rename, dataset, number, one.own_name)
        examples = pd.Index(
            [*pairs[["post_id", "other_id"]].to_numpy().ravel(), one.central_id]
        ).unique()
        rules.form(dataset, number, examples)
    section = choices.tabs("Show", "section-of-topic", ["Pairs", "Anchors", "Posts", "Rules"])
    if section == "Rules":
        rules.listing(dataset, number)
    elif section == "Pairs":
        _pairs(
            current, run, pairs[pairs[["post_id", "other_id"]].isin(set(members.index)).any(axis=1)]
        )
    elif section == "Anchors":
        central = (members.distance == 0) | (members.index == one.central_id)
        cards.post_list(dataset, members[central], "distance", about=(run.id, number, section))
    else:
        cards.post_list(dataset, members, "error_score", about=(run.id, number))


def _mix(row: Any, current: CurrentLabels) -> dict[str, int]:
    mix = {label: row[f"posts_{label}"] for label in current.labels}
    return mix | {UNLABELLED: row["size"] - sum(mix.values())}


def _beyond(row: Any) -> str:
    if pd.isna(row["beyond"]):
        return ""
    words = f"{round(100 * row['beyond']):+d}"
    return f"<b>{words}</b>" if row["low"] > 0 else words


def _figures(one: pd.Series, current: CurrentLabels) -> str:
    mix, said = _mix(one, current), [counted(one["size"], "post")]
    if pd.notna(one.contested):
        said.append(f'<abbr title="{CONTESTED_HELP}">{one.contested:.0%} contested</abbr>')
    if pd.notna(one.low):
        span = f"{round(100 * one.low):+d} to {round(100 * one.high):+d}"
        said.append(
            f'<abbr title="{BEYOND_HELP}">{_beyond(one)} points beyond its labels ({span})</abbr>'
        )
    chips = (cards.chip(label, current.labels, f"· {n:,}") for label, n in mix.items() if n)
    return " · ".join(said) + cards.spread(mix, current.labels) + "".join(chips)


def _pairs(current: CurrentLabels, run: Run, pairs: pd.DataFrame) -> None:
    post_ids = pd.Index([*pairs.post_id, *pairs.other_id], dtype="int64")
    shown, _ = with_text(current.dataset, scored(current, run).loc[post_ids], quoted=True)
    card = {row.Index: cards.post_card(row, current.labels) for row in shown.itertuples()}
    parts = [
        f'<div class="pair"><div class="facts">{one.likeness:.0%} alike</div>'
        f"{card[one.post_id]}{card[one.other_id]}</div>"
        for one in pairs.itertuples()
    ]
    st.html(cards.scrolling(parts or [NO_PAIRS]))
