"""A dataset's questions: choosing one, how each stands, and changing one's kind."""

from typing import Any

import streamlit as st

from relook.core.choices import QuestionKind
from relook.core.dataset.labels import parse_scale
from relook.core.errors import counted
from relook.core.services import Dataset, questions, reviewing
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, cards, choices
from relook.dashboard.components.text import toast

KINDS = {
    QuestionKind.CHOICE: "One answer",
    QuestionKind.ORDERED: "Ordered",
    QuestionKind.SEVERAL: "Several answers",
}
SHOW_ALL = ("overview", "review", "post")  # the pages that can show all questions at once
SHOW_ONE = ("posts", "map", "topics", "clusters", "annotators", "slices", "opinions", "rounds")
# Choices that name its labels or its clusters.
OF_ONE_QUESTION = ("label", "direction", "strict", "measure", "cluster", "anchor", "open")
ALL = "All questions"


def choose(dataset: Dataset, page: str) -> None:
    if len(dataset.parts) < 2 or page not in (*SHOW_ALL, *SHOW_ONE):
        return
    titles = {part.title: part.title for part in dataset.parts}
    before = address.one(address.QUESTION)
    if page in SHOW_ALL:
        chosen = choices.one_of("Question", address.QUESTION, titles, placeholder=ALL)
    else:
        chosen = choices.one_of("Question", address.QUESTION, titles)
    if (chosen or before) and address.one(address.QUESTION) != before:
        for name in OF_ONE_QUESTION:
            address.put(name)


def overview(dataset: Dataset, summary: dict[str, Any]) -> None:
    """A line for each, with its labels and its open flags."""
    lines = []
    for question in dataset.questions:
        own, about = summary["questions"][question.name], dataset.about(question)
        labels = question.listed(own["labels"])
        chips = "".join(cards.chip(name, labels, f"· {n:,}") for name, n in own["labels"].items())
        reviews = reviewing.reviews(session.user(), about.each_option())
        flags = [
            f"{review.queue.title}: {review.progress.waiting:,}"
            for review in reviews.values()
            if review.queue.post_score
        ]
        kind = cards.facts(KINDS[question.kind], counted(own["votes"], "vote"))
        lines.append(
            f'<div><b>{cards.facts(question.name)}</b><div class="facts">{kind}</div></div>'
            f'<div>{cards.spread(own["labels"], labels)}<div class="mix">{chips}</div></div>'
            f'<div class="facts">{"<br>".join(flags) or "not scanned"}</div>'
        )
    st.html(f'<div class="questions">{"".join(lines)}</div>')


def kind_form(dataset: Dataset) -> None:
    by_name = {one.name: one for one in dataset.questions}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        question = by_name[choices.one_of("Question", "change", list(by_name), width=200)]
        key = actions.key("Change its kind", question)
        kinds = list(KINDS)
        place = kinds.index(question.kind)
        kind = st.selectbox("Kind", kinds, place, KINDS.__getitem__, f"kind-{key}", width=180)
        if kind == QuestionKind.ORDERED:
            help = "Its labels from the lowest to the highest, between commas. Numbers need none."
            st.text_input(
                "Scale", ", ".join(question.scale), key=f"scale-{key}", help=help, width=320
            )
        actions.button("Change its kind", _change, dataset.about(question), key, key=key)


def _change(user: User, dataset: Dataset, key: str) -> None:
    kind, typed = st.session_state[f"kind-{key}"], st.session_state.get(f"scale-{key}", "")
    scale = parse_scale(typed) if kind == QuestionKind.ORDERED else []
    toast(questions.change_kind(user, dataset, kind, scale))
