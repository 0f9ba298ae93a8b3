"""Files that are made when the browser asks for them. page.js asks, and shows any refusal.

Streamlit's own downloads are dropped when other tabs rerun, and cannot say why they failed.
"""

import logging
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from relook.core.errors import RelookError
from relook.dashboard import address
from relook.dashboard.components.text import FAULT, explained


@dataclass
class Offer:
    token: str
    make: Callable[..., bytes | str]


OFFERS = WeakValueDictionary[str, Offer]()  # each lasts as long as the tab that shows it


def button(title: str, file_name: str, make: Callable[[], bytes | str]) -> None:
    """`make` runs outside the page, so it cannot use Streamlit."""
    name = re.sub(r"[^\w.-]+", "_", file_name)
    data = f'data-from="{address_of(file_name, make)}" data-name="{name}"'
    st.html(f'<button class="download" {data}>{escape(title)}</button>', width="content")


def address_of(name: str, make: Callable[..., bytes | str]) -> str:
    """At which the tab can fetch what `make` gives. That is passed any values of `?about=`."""
    dataset, own = address.dataset_if_any(), st.session_state.setdefault("offers", {})
    offer = own.setdefault((dataset and dataset.token, name), Offer(secrets.token_urlsafe(), make))
    offer.make, OFFERS[offer.token] = make, offer
    return f"download/{offer.token}"


def _send(request: Request) -> Response:
    if not (offer := OFFERS.get(request.path_params["token"])):
        return PlainTextResponse("This page is out of date. Reload it and try again.", 410)
    try:
        content = offer.make(*request.query_params.getlist("about"))
    except RelookError as error:
        return PlainTextResponse(explained(error), 422)
    except Exception:
        logging.exception("A download failed")
        return PlainTextResponse(f"The file could not be made. {FAULT}", 500)
    headers = {"Content-Disposition": "attachment", "Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type="application/octet-stream")


ROUTE = Route("/download/{token}", _send)
