"""Components that run in the browser."""

from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str, key: str, **options: Any) -> None:
    """Run NAME.js from this folder. It shares the page's styles."""
    code = Path(__file__).with_name(f"{name}.js").read_text("utf-8")
    st.components.v2.component(f"relook_{name}", js=code, isolate_styles=False)(key=key, **options)
