"""The choices that every page shares: the dataset, the reviewer and their wellbeing."""

import streamlit as st

from relook.dashboard import session
from relook.dashboard.components import deck
from relook.dashboard.components.text import errors_as_toasts, plain

BLURRED = """<style>
.blurred:not(:focus, .revealed .blurred) {
  filter: blur(0.32em); cursor: pointer; user-select: none;
}
</style>"""


def show(page: str) -> bool:
    """Returns whether there is a dataset to show."""
    names = session.dataset_names()
    with st.sidebar:
        if names:
            # Kept in the address, so that a reload comes back to the same place.
            st.selectbox("Dataset", names, key="dataset", bind="query-params")
        if session.reviewer():
            _reviewer()
            if page not in ("review", "post"):
                deck.outbox()
    return bool(names)


def _reviewer() -> None:
    name, chosen = session.reviewer(), session.preferences()

    def save(*fields: str) -> None:
        with errors_as_toasts():
            session.become(name, **{field: st.session_state[f"{field}-{name}"] for field in fields})

    def submit() -> None:
        save("masked_words", "break_minutes")
        with errors_as_toasts():
            session.become(st.session_state[f"name-{name}"])

    help = "Hides posts and implications until you click one, or press V in Review."
    st.toggle("Blur text", chosen.blur, f"blur-{name}", help, save, ("blur",))
    if chosen.blur:
        st.html(BLURRED)
    with st.popover(plain(name.split("@")[0] or name), icon=":material/person:", width="stretch"):
        form = st.form("reviewer-form", border=False, width=320)
    help, fixed = "It goes on your decisions.", bool(session.signed_in())
    form.text_input("Your name", name, key=f"name-{name}", help=help, disabled=fixed)
    form.text_area(
        "Words to mask",
        chosen.masked_words,
        max_chars=20_000,
        key=f"masked_words-{name}",
        help="Separate them with commas. A * stands for any letters. Only your screen changes.",
    )
    form.number_input(
        "Remind me of a break after (minutes; 0 for never)",
        *(0, 480, chosen.break_minutes, 5),
        key=f"break_minutes-{name}",
    )
    form.form_submit_button("Save", on_click=submit)
