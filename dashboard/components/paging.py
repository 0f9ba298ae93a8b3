"""Going through a long list, a page at a time."""

import hashlib
import math

import streamlit as st

from relook.dashboard import address


def pages(total: int, size: int, *about: object) -> slice:
    """Draw the way to the other pages. A list `about` something else starts at its first."""
    if total <= size:
        return slice(0, size)
    digest = hashlib.sha256(repr((address.field_key("page"), about)).encode()).hexdigest()[:16]
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        count = math.ceil(total / size)
        # With the width of its content, it drops the numbers of a short list.
        page = st.pagination(count, max_visible_pages=5, width=260, key=f"page-{digest}")
        st.caption(f"{(page - 1) * size + 1:,} to {min(page * size, total):,} of {total:,}")
    return slice((page - 1) * size, page * size)
