"""The choices that every page shares: the dataset, the reviewer and their wellbeing."""

from dataclasses import asdict

import streamlit as st

from relook.core.services import Dataset, preferences
from relook.dashboard import address, session
from relook.dashboard.components import deck, questions
from relook.dashboard.components.text import errors_as_toasts, plain

MASK_HELP = (
    'Separate them with spaces or commas, and put "a phrase" in quotes. A * stands for any '
    "letters. Only your screen changes."
)
BLURRED = """<style>
.blurred:not(:focus, .revealed .blurred) {
  filter: blur(0.32em); cursor: pointer; user-select: none;
}
</style>"""


def show(every: list[Dataset], page: str) -> None:
    with st.sidebar:
        if every:
            _dataset(every)
        if dataset := address.dataset_if_any():
            questions.choose(dataset, page)
        if session.reviewer():
            reviewer()
            if page not in ("review", "post"):
                deck.outbox()


def _dataset(every: list[Dataset]) -> None:
    by_name, shown = {one.name: one for one in every}, address.dataset_if_any()
    key = f"dataset-{shown and (shown.token, shown.name)}"

    def switch() -> None:
        if chosen := by_name.get(st.session_state[key]):
            address.open_dataset(chosen)

    place = every.index(shown.first) if shown else None
    st.selectbox("Dataset", by_name, place, key=key, on_change=switch)


def reviewer() -> None:
    name, chosen = session.reviewer(), session.preferences()
    # The keys hold the stored values, so that a change in another tab shows here too.
    keys = {field: f"{field}-{name}-{hash(value)}" for field, value in asdict(chosen).items()}

    def save(*fields: str) -> None:
        with errors_as_toasts():
            session.become(name, **{field: st.session_state[keys[field]] for field in fields})

    def submit() -> None:
        save("masked_words", "break_minutes")
        if (new_name := session.signed_in() or st.session_state[f"name-{name}"].strip()) != name:
            with errors_as_toasts():
                preferences.carry_over(session.user(), new_name)
                session.become(new_name)

    help = "Hides posts and implications until you click one, or press V on its card."
    st.toggle("Blur text", chosen.blur, keys["blur"], help, save, ("blur",))
    if chosen.blur:
        st.html(BLURRED)
    title = plain(name.split("@")[0] or name)
    with st.popover(title, icon=":material/person:", width="stretch"):
        form = st.form("reviewer-form", border=False, width=320)
    help, fixed = "It goes on your decisions.", bool(session.signed_in())
    form.text_input("Your name", name, key=f"name-{name}", help=help, disabled=fixed)
    form.text_area(
        "Words to mask", chosen.masked_words, None, 20_000, keys["masked_words"], MASK_HELP
    )
    form.number_input(
        "Remind me of a break after (minutes; 0 for never)",
        *(0, 480, chosen.break_minutes, 5),
        key=keys["break_minutes"],
    )
    form.form_submit_button("Save", on_click=submit)
