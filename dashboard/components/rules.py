"""The guideline's rules, each for one topic and with posts as its examples."""

import textwrap
from collections.abc import Collection
from functools import partial

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import with_text
from relook.core.services import Dataset, browsing, topics
from relook.core.services.users import User
from relook.dashboard import address, changes, session
from relook.dashboard.components import actions, cards, masking
from relook.dashboard.components.text import in_html, toast

HELP = "Review shows it beside this topic's posts, and a judge reads it with the guideline."


def by_topic(dataset: Dataset) -> dict[int, str]:
    """Each topic's rules as HTML."""
    rules = topics.list_rules(session.user(), dataset)
    return {topic: "".join(_html(dataset, own)) for topic, own in rules.groupby("topic")}


def form(dataset: Dataset, topic: int, offered: pd.Index) -> None:
    """`offered` are the posts to choose its examples from."""
    if not session.is_lead():
        return
    key = actions.key("Add a rule", topic)
    posts, _ = with_text(dataset, pd.DataFrame(index=offered))

    def title(post: pd.Series) -> str:
        words = (
            "" if session.preferences().blur else textwrap.shorten(post.text, 70, placeholder="…")
        )
        return f"{post.shown_label}: {words or f'post {post.key}'}"

    def add(user: User) -> None:
        text, chosen, typed = (
            st.session_state[f"{part}-{key}"] for part in ("text", "examples", "ids")
        )
        topics.add_rule(user, dataset, topic, text, [*chosen, *typed.replace(",", " ").split()])
        address.put("section-of-topic", "Rules")
        toast("The rule is in the guideline.")

    titles = masking.options({post.key: title(post) for post in posts.itertuples()})
    with (
        st.popover("Add a rule", key=f"ask-{key}"),
        st.form(f"form-{key}", border=False, width=440),
    ):
        st.text_area("The rule", max_chars=topics.LONGEST, key=f"text-{key}", help=HELP)
        st.multiselect("Examples", titles, format_func=titles.__getitem__, key=f"examples-{key}")
        st.text_input("The ids of further examples", key=f"ids-{key}")
        actions.button("Save the rule", add, key=key, submits=True, type="primary")


def listing(dataset: Dataset, topic: int | None = None) -> None:
    """A topic's, or all."""
    read = partial(topics.list_rules, session.user(), dataset)
    changes.watch(lambda: read().to_csv())
    rules = read() if topic is None else read().query(f"topic == {topic}")
    if rules.empty and topic:
        st.caption("The guideline has no rule for this topic.")
    for number, html in zip(rules.rule, _html(dataset, rules), strict=True):
        st.html(html)
        if session.is_lead():
            question = f"Remove rule {number} from the guideline?"
            removal = topics.remove_rule, dataset, number
            actions.confirmed(
                f"Remove rule {number}", question, lambda: None, "Remove", *removal, type="tertiary"
            )


def _html(dataset: Dataset, rules: pd.DataFrame) -> list[str]:
    """An example shows the label that it has now."""
    keys: Collection[str] = {key for own in rules.examples for key in own}
    post_ids = browsing.known_keys(session.user(), dataset, keys)
    posts, snapshot = with_text(
        dataset, pd.DataFrame(index=pd.Index([*post_ids.values()], "int64")), quoted=True
    )
    card = {post.key: cards.post_card(post, snapshot.labels) for post in posts.itertuples()}
    return [
        f'<div class="rule"><div class="guideline" dir="auto">{in_html(rule.text)}</div>'
        f"{''.join(card[key] for key in rule.examples)}</div>"
        for rule in rules.itertuples()
    ]
