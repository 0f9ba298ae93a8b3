"""A round that is answered in the dashboard, as its lead sees it."""

from html import escape
from urllib.parse import urljoin

import streamlit as st

from relook.core.answering.progress import Progress
from relook.core.errors import counted
from relook.core.review.evidence import Row
from relook.core.services import Round, SharedRound, answering
from relook.core.services.users import User
from relook.dashboard import changes, session
from relook.dashboard.components import actions
from relook.dashboard.components.cards import facts
from relook.dashboard.components.text import errors_on_the_page, plain

NO_SIGN_IN = "Without sign-in the link works only on this machine, and keeps no page from anybody."
KNOWN_HELP = "Their name among the dataset's annotators. They get no post that it has voted on."


def show(round_: Round) -> None:
    shared = answering.shared(session.user(), round_.dataset, round_.number)
    if not shared.closed:
        st.markdown("**Share this link** with the annotators")
        st.code(urljoin(st.context.url or "", shared.link), None, wrap_lines=True)
        if not session.signed_in():
            st.caption(NO_SIGN_IN)
    st.fragment(_progress, run_every=changes.SECONDS)(shared.token)
    _person_form(shared)


def _progress(token: str) -> None:
    """It redraws by itself, so that others' answers leave the lead's forms alone."""
    with errors_on_the_page():
        shared = answering.find(session.user(), token)
        now = answering.how_far(session.user(), shared)
        st.progress(now.finished / max(now.posts, 1), plain(str(now)))
        st.html(_table(now, bool(shared.settings.checks)))
        if now.uncounted:
            st.caption(
                f"{counted(now.uncounted, 'answer')} will join the dataset and the report when the "
                "round ends, or at the next export."
            )
            actions.button("Count them now", answering.count_in, shared, about=shared.id)


def _table(now: Progress, with_checks: bool) -> str:
    def line(one: Row) -> str:
        known = f'<div class="facts">{facts(f"as {one.known_as}")}</div>' * bool(one.known_as)
        cells = [facts(one.person) + known, f"{one.answered:,}"]
        cells += ["set aside" if one.set_aside else f"{one.waiting:,}"]
        cells += [f"{one.checks_passed} of {one.checks}"] * with_checks
        return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

    if now.people.empty:
        return "<p>Nobody has come yet.</p>"
    titles = ["Person", "Answered", "Open to them", *["Checks passed"] * with_checks]
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    return f'<table class="people"><tr>{head}</tr>{"".join(map(line, now.people.itertuples()))}</table>'  # noqa: E501


def _person_form(shared: SharedRound) -> None:
    key = actions.key("Person", shared.id)

    def save(user: User) -> None:
        person, known, aside = (st.session_state[f"{n}-{key}"] for n in ("who", "known", "aside"))
        answering.describe(user, shared, person.strip(), known.strip(), aside)

    with (
        st.popover("Say who somebody is, or set them aside", key=f"ask-{key}"),
        st.form(f"form-{key}", border=False, width=380),
    ):
        st.text_input("The name that they answer under", key=f"who-{key}")
        st.text_input("Their name in the dataset", key=f"known-{key}", help=KNOWN_HELP)
        help = "Their answers do not count, and their posts go to others. You can take this back."
        st.checkbox("Set them aside", key=f"aside-{key}", help=help)
        actions.button("Save", save, key=key, submits=True, type="primary")
