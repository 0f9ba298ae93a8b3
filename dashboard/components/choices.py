"""Fields whose value is in the address, under the name that each is given."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from relook.core.errors import RelookError
from relook.dashboard import address
from relook.dashboard.components import masking
from relook.dashboard.components.text import plain, toast

Options = Mapping[Any, str] | Iterable[str]  # values, with their titles if those differ


def one_of(title: str, name: str, options: Options, default: Any = None, **look: Any) -> Any:
    """A list to choose from. See `_choose` for `gone`, and give `placeholder` to allow none."""
    titles, gone = _titles(options), look.pop("gone", "")

    def field(now: Any, key: str) -> Any:
        place = None if now is None else list(titles).index(now)
        return st.selectbox(title, titles, place, titles.__getitem__, key, **look)

    return _choose(field, name, titles, default, gone, "placeholder" in look)


def tabs(title: str, name: str, options: Options, default: Any = None, gone: str = "") -> Any:
    """A few options side by side."""
    titles = _titles(options)
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    look["format_func"] = lambda value: plain(titles[value])

    def field(now: Any, key: str) -> Any:
        return st.segmented_control(title, titles, default=now, key=key, **look)

    return _choose(field, name, titles, default, gone, False)


def several(title: str, name: str, options: Options) -> list[str]:
    """A value that is no longer among the options stays chosen, until the user takes it away."""
    now, titles = address.get(name), _titles(options)
    titles = _titles({value: value for value in now if value not in titles} | titles)
    if titles:
        chosen = st.multiselect(title, titles, now, titles.__getitem__, address.field_key(name))
        address.keep(name, chosen)
    return address.get(name)


def switch(title: str, name: str, **look: Any) -> bool:
    is_on = st.toggle(title, bool(address.get(name)), address.field_key(name), **look)
    address.keep(name, ["yes"] * is_on)
    return is_on


def text(title: str, name: str, **look: Any) -> str:
    words = st.text_input(title, address.one(name), key=address.field_key(name), **look) or ""
    address.keep(name, [words])
    return words


def whole_number(title: str, name: str, default: int | None, **look: Any) -> int | None:
    """It has no limits and may be empty, since a field keeps its last value if it refuses one."""
    key, asked = address.field_key(name), address.one(name)
    st.session_state.setdefault(key, int(asked) if asked.isdecimal() else default)
    number = st.number_input(title, value=None, step=look.pop("step", 1), key=key, **look)
    address.keep(name, [] if number in (None, default) else [str(number)])
    return number


def number_among(name: str, numbers: Callable[[], Iterable[int]], noun: str) -> int | None:
    """The cluster or topic that the address names."""
    if not (asked := address.one(name)):
        return None
    number = next((one for one in numbers() if str(one) == asked), None)
    if number is None:
        st.info(f"The {noun} that was open is not in the latest scan. Choose another.")
    return number


def kept(name: str) -> dict[str, Any]:
    """Keywords for any other field, so that it outlasts other pages and `on_screen` finds it."""
    return {"key": address.field_key(name), "persist_state": "session"}


def on_screen(name: str) -> Any:
    """For an action: the field's value, with what was typed just before the click."""
    return st.session_state.get(address.field_key(name))


def _choose(
    field: Callable[[Any, str], Any],
    name: str,
    titles: dict[Any, str],
    default: Any,
    gone: str,
    may_be_none: bool,
) -> Any:
    """If what the address names is no option, `gone` is raised. Without it the default stands in.

    With `gone`, the default too goes into the address, so that a new one does not take its place.
    """
    if default is None and not may_be_none:
        default = next(iter(titles), None)
    asked = address.one(name)
    now = next((value for value in titles if str(value) == asked), None)
    if gone and asked and now is None:
        # With another key, as a field whose option has gone would fall back on its first.
        if (chosen := field(None, f"gone-{address.field_key(name)}")) is None:
            raise RelookError(gone.format(asked))
        address.put(name, str(chosen))
        st.rerun()
    if asked and now is None:
        toast(f"“{asked}” is no longer among the choices.")
    chosen = field(default if now is None else now, address.field_key(name))
    is_plain = chosen is None or (chosen == default and not gone)
    address.keep(name, [] if is_plain else [str(chosen)])
    return chosen


def _titles(options: Options) -> dict[Any, str]:
    titles = options if isinstance(options, Mapping) else {value: value for value in options}
    return masking.options(titles)
