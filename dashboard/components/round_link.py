"""A round that is answered in the dashboard, as its lead sees it."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from relook.core.answering.progress import Progress
from relook.core.errors import counted
from relook.core.review.evidence import Row
from relook.core.services import SharedRound, answering, datasets
from relook.core.services.users import User
from relook.dashboard import changes, session
from relook.dashboard.components import actions, masking
from relook.dashboard.components.cards import facts
from relook.dashboard.components.text import errors_on_the_page, plain

NO_SIGN_IN = "Without sign-in the link works only on this machine, and every page is open to all."
ASIDE_HELP = "Their answers do not count, and their posts go to others. You can take this back."
KNOWN_HELP = "Their name among the dataset's annotators. They get no post that it has voted on."


def has_answers(shared: SharedRound) -> bool:
    return changes.watch(lambda: answering.marks(session.user(), shared).answers > 0)


def show(shared: SharedRound) -> None:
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
        shared = answering.find(user := session.user(), token)
        state = (
            shared.closed,
            datasets.revision(user, shared.dataset),
            answering.marks(user, shared),
        )
        now = session.cached(partial(answering.how_far, user, shared), token, repr(state))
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
        cells += [f"{one.checks_passed} of {one.checks}" * bool(one.checks)] * with_checks
        return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

    if now.people.empty:
        return "<p>Nobody has come yet.</p>"
    titles = ["Person", "Answered", "Open to them", *["Checks passed"] * with_checks]
    head = "".join(f"<th>{title}</th>" for title in titles)
    body = "".join(map(line, now.people.itertuples()))
    return f'<table class="people"><tr>{head}</tr>{body}</table>'


def _person_form(shared: SharedRound) -> None:
    people = changes.watch(lambda: answering.marks(session.user(), shared).people)
    key, titles = actions.key("Person", shared.id), masking.options({n: n for n in people})
    with st.expander("Say who somebody is, or set them aside", key=f"ask-{key}"):
        person = st.selectbox(
            "Person",
            titles,
            None,
            lambda name: str(titles.get(name, name)),
            f"who-{key}",
            placeholder="Choose one, or type the name of one to come",
            accept_new_options=True,
        )
        if not person:
            return
        known, aside = people.get(person, ("", False))
        fields = f"known-{key}-{person}", f"aside-{key}-{person}"

        def save(user: User) -> None:
            known, aside = (st.session_state[one] for one in fields)
            answering.describe(user, shared, person.strip(), known.strip(), aside)

        with st.form(f"form-{key}", border=False):
            st.text_input("Their name in the dataset", known, key=fields[0], help=KNOWN_HELP)
            st.checkbox("Set them aside", aside, fields[1], ASIDE_HELP)
            actions.button("Save", save, key=key, submits=True, type="primary")
