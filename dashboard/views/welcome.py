"""The content notice, which comes before any post is shown."""

import streamlit as st

from relook.core.services.users import account_name
from relook.dashboard import session
from relook.dashboard.components.text import errors_as_toasts


def show() -> None:
    with st.form("welcome", width=620):
        st.subheader("Before you start", anchor=False)
        st.write(
            "The posts here may hold hate speech, slurs and threats, and reading them for long can "
            "be hard on anyone.\n\n"
            "- **Skip any post.** Skips are not counted, and other reviewers do not see them.\n"
            "- **Blur text** until you ask for it, and **mask words** that you would rather not "
            "read. Both are in the sidebar.\n"
            "- **Take breaks.** Relook reminds you after half an hour, and keeps your place."
        )
        help = "It goes on your decisions. Reviewers with different names get different posts."
        user = session.signed_in()
        name = user or account_name()
        st.text_input("Your name", name, key="first_name", help=help, disabled=bool(user))
        st.checkbox("Start with text blurred", key="first_blur")
        st.form_submit_button("Continue", type="primary", on_click=_enter)


def _enter() -> None:
    with errors_as_toasts():
        blur = {"blur": True} if st.session_state.first_blur else {}
        session.become(st.session_state.first_name, **blur)
