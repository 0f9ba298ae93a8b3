"""The address says what a page shows, so that a reload, a restart or a shared link shows the same.

A tab reads its address on arriving, and from then on holds its choices by dataset. So they outlast
a visit to another page, while the address names only those that the open page uses.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlencode

import streamlit as st

from relook.core.errors import RelookError
from relook.core.services import Dataset, datasets
from relook.dashboard import session
from relook.dashboard.components.text import toast

QUESTION = "question"
LONGEST = 2_000  # characters of one choice, since proxies refuse a long address


@dataclass
class Choices:
    values: dict[str, list[str]] = field(default_factory=dict)
    resets: Counter[str] = field(default_factory=Counter)  # of each by anything but its own field


@dataclass
class Tab:
    dataset: Dataset | None = None  # as it was last seen
    page: str = ""
    missing: str = ""  # why there is none to show, though one was asked for
    choices: dict[str, Choices] = field(default_factory=dict)  # by the dataset's token
    in_use: dict[str, None] = field(default_factory=dict)  # on this page, in order


def read(every: list[Dataset], page: str) -> None:
    """Find the tab's dataset among those that there are now."""
    tab, asked = _tab(), st.query_params.get("dataset")
    # Only a new tab, Back and Forward arrive at a page with an address.
    if asked and page != tab.page:
        tab.dataset = None
    tab.page = page
    tab.in_use.clear()
    if known := tab.dataset:
        asked, now = known.name, next((one for one in every if one.token == known.token), None)
        tab.missing = "" if now else f"The dataset “{asked}” has been deleted."
    elif asked:
        now = datasets.once_named(session.user(), asked)
        tab.missing = "" if now else f"There is no dataset named “{asked}”. It may be deleted."
    else:
        now = every[0] if every and not tab.missing else None
    if now:
        tab.dataset = now
        for name in () if known else {*_choices().values, *st.query_params} - {"dataset"}:
            put(name, *st.query_params.get_all(name))
        if asked and asked != now.name:
            toast(f"The dataset “{asked}” is now named “{now.name}”.")
    # Going to another page empties the address.
    if tab.dataset and "dataset" not in st.query_params:
        st.query_params["dataset"] = tab.dataset.name


def write() -> None:
    """After the page has been drawn."""
    tab = _tab()
    if tab.dataset and not tab.missing:
        chosen = {name: get(name) for name in list(tab.in_use)}
        chosen = {name: v for name, v in chosen.items() if 0 < len("".join(v)) <= LONGEST}
        now = {"dataset": [tab.dataset.name]} | chosen
        if now != {name: st.query_params.get_all(name) for name in st.query_params}:
            st.query_params.from_dict(now)


def open_dataset(dataset: Dataset | None) -> None:
    """With None the tab starts afresh."""
    _tab().dataset, _tab().missing = dataset, ""
    st.query_params.clear()


def dataset() -> Dataset:
    if shown := dataset_if_any():
        return shown
    raise RelookError(missing() or "There is no dataset yet.")


def dataset_if_any() -> Dataset | None:
    """As seen through the chosen question, or else its first."""
    if missing() or not (shown := _tab().dataset):
        return None
    asked = _choices().values.get(QUESTION, [])
    return next((one for one in shown.each_part() if one.question.title in asked), shown.first)


def parts() -> list[Dataset]:
    """The chosen question, or else all of them."""
    return [dataset()] if get(QUESTION) else dataset().each_part()


def missing() -> str:
    return _tab().missing


def get(name: str) -> list[str]:
    _tab().in_use[name] = None
    return _choices().values.get(name, [])


def one(name: str) -> str:
    return next(iter(get(name)), "")


def put(name: str, *values: str) -> None:
    """Change a choice from outside its own field."""
    keep(name, values)
    _choices().resets[name] += 1


def keep(name: str, values: Iterable[str]) -> None:
    _choices().values[name] = [value for value in values if value]


def field_key(name: str) -> str:
    """A field that is out of sight would send its old value again, so `put` gives it a new key."""
    return f"{name}-{_token()}-{_choices().resets[name]}"


def go(page: str, **choices: str) -> None:
    """Open another page, with these choices."""
    for name, value in choices.items():
        put(name, value)
    st.session_state.go_to = page


def link(page: str, **choices: str) -> str:
    """An address within the open dataset, which anyone can follow."""
    chosen = {"dataset": dataset().name, QUESTION: one(QUESTION)} | choices
    return f"{page}?{urlencode({name: value for name, value in chosen.items() if value})}"


def _tab() -> Tab:
    return st.session_state.setdefault("tab", Tab())


def _token() -> str:
    return known.token if (known := _tab().dataset) else ""


def _choices() -> Choices:
    return _tab().choices.setdefault(_token(), Choices())
