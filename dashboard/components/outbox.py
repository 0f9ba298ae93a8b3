"""The server's half of deck.js's outbox, which resends each entry until it is acknowledged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from relook.core.errors import RelookError, StoreError
from relook.core.services.users import NotAllowed, User
from relook.dashboard import session
from relook.dashboard.components import scripts
from relook.dashboard.components.text import explained, toast

Entry = dict[str, Any]


@dataclass(frozen=True)
class Outbox[Subject]:
    """An entry knows its dataset or its round by a token, which outlasts a name."""

    by_token: Callable[[User], Mapping[str, Subject]]
    store: Callable[[User, Subject, Entry], None]
    scripts: tuple[str, ...] = ("deck",)

    def connect(self, key: str, view: dict[str, Any] | None = None) -> None:
        """Without a `view` it shows nothing, and only sends what an earlier page could not."""
        data = {
            "view": view,
            "reviewer": session.reviewer(),
            "signedIn": session.signed_in(),
            "cookie": session.COOKIE,
            "datasets": list(self.by_token(session.user())),
            **st.session_state.get(f"{key}-receipt", {"answers": None, "saved": []}),
        }
        scripts.mount(self.scripts, key, data=data, on_message_change=lambda: self._receive(key))

    def _receive(self, key: str) -> None:
        sent, saved = message(key), []
        try:
            by_token = self.by_token(session.user())
            for entry in sent.get("entries", []):
                # Somebody else's entry stays in the browser until they sign in again.
                if session.signed_in() in ("", entry["reviewer"]):
                    if subject := by_token.get(entry["dataset"]):
                        self._store(subject, entry)
                    saved.append(entry["batch"])
        except RelookError as error:
            toast(f"{error} Your work waits in this browser until it can be stored.")
        st.session_state[f"{key}-receipt"] = {"answers": sent.get("id"), "saved": saved}

    def _store(self, subject: Subject, entry: Entry) -> None:
        """A refusal is final, but a fault of the store or of the sign-in is not."""
        try:
            self.store(replace(session.user(), name=entry["reviewer"]), subject, entry)
        except StoreError, NotAllowed:
            raise
        except RelookError as error:
            toast(explained(error))


def message(key: str) -> dict[str, Any]:
    return st.session_state.get(key, {}).get("message") or {}
