"""Components that run in the browser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str | Sequence[str], key: str, **options: Any) -> None:
    """Run NAME.js from this folder, or several as one module. It shares the page's styles."""
    names = [name] if isinstance(name, str) else name
    code = "\n".join(Path(__file__).with_name(f"{one}.js").read_text("utf-8") for one in names)
    component = st.components.v2.component(f"relook_{names[-1]}", js=code, isolate_styles=False)
    component(key=key, **options)
