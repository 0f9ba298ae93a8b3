"""How far annotators agree, who guesses, and what would change without one of them."""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.dataset.snapshot import TIE
from relook.core.errors import counted
from relook.core.review.annotators import rarest_label
from relook.core.review.patterns import summary
from relook.core.services import annotators
from relook.dashboard import address, session
from relook.dashboard.components import annotator_chart, choices, masking, slice_charts
from relook.dashboard.components.text import plain

ALPHA_HELP = (
    "1 is full agreement, and 0 is what chance would give. Subjective tasks often score low."
)
AGREEMENT_HELP = "How often another annotator of the same post chose the same label."
RATED_AGREEMENT_HELP = "100% is the same rating as others gave, and 0% the other end of the scale."
STRICTNESS_HELP = "How much more often than others on the same posts they choose that label."
RATED_STRICTNESS_HELP = (
    "Their ratings less the others' on the same posts, in the scale's own units."
)
PATTERN_HELP = (
    "Only guessing and constant answers count as careless. To lean one way or to side with a "
    "minority is no fault: it may be just what the others miss."
)
GUESSING_HELP = (
    "The share of their votes that ignore the post, beyond their colleagues' ordinary noise and "
    "apart from their strictness, with its 95% interval."
)


def show() -> None:
    user, dataset = session.user(), address.dataset()
    current = session.current_labels(dataset)
    state = dataset.view, current.revision.batches
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        st.header("Annotators", anchor=False)
        with st.spinner("Measuring agreement"):
            alpha = session.cached(partial(annotators.agreement, user, dataset), "alpha", *state)
        st.metric(
            "Krippendorff's alpha",
            None if alpha is None else f"{alpha:.2f}",
            help=ALPHA_HELP,
            width="content",
        )
        label, is_rated = None, dataset.question.is_ordered
        if not is_rated:
            rarest = rarest_label(current) if current.labels else None
            label = choices.one_of("Strict about", "strict", current.labels, rarest, width=200)
    with st.spinner("Comparing annotators"):
        work = partial(annotators.table, user, dataset, strict_about=label)
        people = session.cached(work, "annotators", label, *state)
    if people.empty:
        st.info("This dataset's votes name no annotators, so there is nobody to compare.")
        return
    across, shape = "Strictness: rates lower ← → higher than the others", "+.2~f"
    if not is_rated:
        across, shape = f"Strictness: chooses “{label}” less ← → more often", "+.0%"
    st.markdown(plain(summary(people)))
    if len(known := people.dropna(subset="guessing")):
        chosen = address.one("without")
        slice_charts.show(annotator_chart.figure(known, across, shape, chosen))
    _show_table(people, is_rated)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        look = {"placeholder": "Choose an annotator", "width": 300}
        name = choices.one_of("What would change without", "without", people.annotator, **look)
        if name is None:
            return
        changes = annotators.labels_without(user, dataset, name)
        st.write(f"**{counted(len(changes), 'label')}** would change. This is only a preview.")
    if changes.empty:
        return
    shown = changes.replace({"label": {"": TIE}, "label_without": {"": "(tie or none)"}})
    titles = {"id": "Your id", "text": st.column_config.TextColumn("Post", width=480)}
    titles |= {"votes": "Votes", "label": "Label", "label_without": "Without them"}
    readable = set(shown) - {"text"}
    masking.table(shown, address.field_key("changes"), readable, column_config=titles)


def _show_table(people: pd.DataFrame, is_rated: bool) -> None:
    number, text = st.column_config.NumberColumn, st.column_config.TextColumn
    shares = ["agreement", "low", "high", "guessing", *["strictness"] * (not is_rated)]
    ends = people[["guessing_low", "guessing_high"]].dropna()
    people = people.assign(
        **100 * people[shares],
        guessing_range=pd.Series([f"{a:.0%} to {b:.0%}" for a, b in ends.to_numpy()], ends.index),
    )
    titles = {
        "annotator": "Annotator",
        "pattern": text("Pattern", help=PATTERN_HELP),
        "guessing": number("Guessing", help=GUESSING_HELP, format="%.0f%%"),
        "guessing_range": text("Its interval", help=GUESSING_HELP),
        "strictness": number("Rates higher by", help=RATED_STRICTNESS_HELP, format="%+.2f")
        if is_rated
        else number("Strictness", help=STRICTNESS_HELP, format="%+.0f points"),
        "votes": number("Votes", format="localized"),
        "shared": number(
            "Shared", format="localized", help="Their votes on posts that others voted on too."
        ),
        "agreement": number(
            "Agreement", help=RATED_AGREEMENT_HELP if is_rated else AGREEMENT_HELP, format="%.0f%%"
        ),
        "low": number("At least", help="The 95% interval of agreement.", format="%.0f%%"),
        "high": number("At most", help="The 95% interval of agreement.", format="%.0f%%"),
    }
    first = people.sort_values("careless", ascending=False, kind="stable")
    masking.table(first[list(titles)], column_config=titles)
