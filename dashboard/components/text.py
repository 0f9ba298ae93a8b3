"""Showing users' text as masked text. Markdown would fetch any image that a post names."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import streamlit as st

from relook.core.errors import RelookError, full_disk_explained
from relook.core.services import Run
from relook.dashboard.components.cures import on_the_dashboard
from relook.dashboard.components.masking import hides_text, masked

FAULT = "Your decisions are safe. The details are in the workspace's logs folder."


def plain(text: str) -> str:
    """For the places where Streamlit reads Markdown: buttons, captions, alerts and the like."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(masked(text).split()))
    # Escapes alone do not stop bare addresses from becoming links, or :names: from becoming icons.
    return re.sub(r"(\\[:@](?! )|(?i:www))", "\\1\u2060", escaped)


def explained(error: RelookError) -> str:
    return error.worded(on_the_dashboard)


def why_it_failed(run: Run) -> str:
    return explained(RelookError.restored(run.error, (run.provenance or {}).get("cures", ())))


def import_refusal(message: str, key: str) -> str:
    """It can quote any cell of a file, and an alert cannot be blurred."""
    if hides_text(f"refusal-{key}"):
        return "The import cannot go on. The reason may quote a post, so choose Show the text."
    return plain(message)


def toast(message: str) -> None:
    st.toast(plain(message), duration="long")


@contextmanager
def errors_as_toasts() -> Iterator[None]:
    """For a button's callback, which runs before the page does."""
    try:
        with full_disk_explained():
            yield
    except RelookError as error:
        toast(explained(error))
    except Exception:
        logging.exception("An action failed")
        toast(f"That could not be done. {FAULT}")


@contextmanager
def errors_on_the_page(upload: str = "") -> Iterator[None]:
    """Give the key of the `upload` that is being read, if there is one."""
    try:
        with full_disk_explained():
            yield
    except RelookError as error:
        st.error(import_refusal(explained(error), upload) if upload else plain(explained(error)))
    except Exception:
        logging.exception("A page failed")
        st.error(f"This page could not be shown. Reload to try again. {FAULT}")


def in_chart(text: str) -> str:
    """Plotly reads a few HTML tags, links among them."""
    return escape(masked(text), quote=False)


def in_html(text: str) -> str:
    return escape(masked(text))
