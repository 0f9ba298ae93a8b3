"""Going through a long list, a page at a time."""

import math
from typing import Any

import streamlit as st

from relook.dashboard import address


def pages(name: str, total: int, size: int, about: object = None) -> slice:
    """Draw the way to the other pages. The address holds the open one as `name`.

    A list that has come to be `about` something else starts at its first.
    """
    count, subjects = math.ceil(total / size), st.session_state.setdefault("lists", {})
    own = name, address.dataset_if_any()
    if subjects.setdefault(own, repr(about)) != repr(about):
        subjects[own] = repr(about)
        address.put(name)
    if count < 2:
        return slice(0, size)
    asked = int(address.one(name)) if address.one(name).isdecimal() else 1
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        # With the width of its content, it drops the numbers of a short list.
        look: dict[str, Any] = {
            "max_visible_pages": 5,
            "width": 260,
            "key": f"{address.field_key(name)}-{count}",
        }
        page = st.pagination(count, default=min(max(asked, 1), count), **look)
        st.caption(f"{(page - 1) * size + 1:,} to {min(page * size, total):,} of {total:,}")
    address.keep(name, [str(page)] * (page > 1))
    return slice((page - 1) * size, page * size)
