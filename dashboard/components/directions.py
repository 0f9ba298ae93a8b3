"""The directions of the errors queue, each with how its review stands."""

import streamlit as st

from relook.core.review.directions import Direction
from relook.dashboard.components.cards import chip


def show(directions: list[Direction], labels: list[str], layout: str) -> None:
    """`layout` is `strip`, for one line, or `list`."""
    lines = [
        f"<div>{chip(one.from_label, labels)}→{chip(one.to_label, labels)} "
        f'<span class="{"spent" * one.spent}">{one.state}</span></div>'
        for one in directions
    ]
    if lines:
        st.html(f'<div class="directions {layout}">{"".join(lines)}</div>')
