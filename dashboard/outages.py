"""What a tab does while the server is away: it stays usable.

style.css tells the reader about the outage, and changes.py makes the tab rerun afterwards.
"""

from dataclasses import dataclass

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

HOST_CONFIG = {"blockErrorDialogs": True, "allowedOrigins": [], "metricsUrl": ""}


@dataclass(frozen=True)
class NoErrorDialogs:
    """Streamlit's dialog about a lost connection would cover the card and take the keys.

    No option turns it off, only the configuration that the page fetches from its host.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].endswith("/_stcore/host-config"):
            answer = JSONResponse(HOST_CONFIG, headers={"Cache-Control": "no-cache"})
            return await answer(scope, receive, send)
        await self.app(scope, receive, send)
