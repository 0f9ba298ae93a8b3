"""The check on every request and every message, before Streamlit sees it.

It is not left to the pages, because downloads and uploads do not pass through them.
"""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relook.core.choices import Role
from relook.core.errors import RelookError
from relook.dashboard.access import LOOPBACK, Access

SIGNED_IN = "x-relook-signed-in"  # set here alone: whatever a visitor sends in it is replaced
FILES = ("/download/", "/media/", "/_stcore/upload_file/")
OF_PROXIES = ("x-forwarded-", "forwarded", "x-real-ip")
FORBIDDEN = 1008


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers, peer = Headers(raw=list(scope["headers"])), scope["client"][0]
        try:
            name, role = self._admit(headers, peer)
            if role != Role.LEAD and scope["path"].startswith(FILES):
                raise RelookError("Only a lead can download or upload files.")
        except RelookError as refusal:
            if scope["type"] == "http":
                return await PlainTextResponse(str(refusal), 403)(scope, receive, send)
            return await send({"type": "websocket.close", "code": FORBIDDEN})
        MutableHeaders(scope=scope)[SIGNED_IN] = quote(name)

        async def while_admitted() -> Message:
            message = await receive()
            with suppress(RelookError):
                if message["type"] == "websocket.receive":
                    self._admit(headers, peer)
                return message
            await send({"type": "websocket.close", "code": FORBIDDEN})
            return {"type": "websocket.disconnect", "code": FORBIDDEN}

        await self.app(scope, while_admitted, send)

    def _admit(self, headers: Headers, peer: str) -> tuple[str, Role]:
        """The signed-in name, if there is sign-in, and the role. Raises to refuse the visitor."""
        access, host = self.access, urlsplit(f"//{headers.get('host', '')}")
        # Another site's script would otherwise borrow a reviewer's browser.
        if "origin" in headers and urlsplit(headers["origin"]).netloc != host.netloc:
            raise RelookError(
                "This request comes from another site, or the proxy changed its Host header."
            )
        if not access.user_header:
            forwarded = any(name.startswith(OF_PROXIES) for name in headers)
            if forwarded or host.hostname not in (*LOOPBACK, "localhost"):
                raise RelookError("Relook has no sign-in here, so it serves its own machine alone.")
            return "", Role.LEAD
        given = headers.getlist(access.user_header) if access.is_proxy(peer) else []
        if len(given) != 1:
            raise RelookError("Sign in first, at the address that your team uses for Relook.")
        try:
            name, users = given[0].encode("latin-1").decode().strip().lower(), access.allowed()
        except RelookError, UnicodeError:
            name, users = "", {}
        if name in users:
            return users[name]
        if any(line.rpartition(":")[0].strip() == name != "" for line in users):
            raise RelookError(
                "Your line in the list of users must end in ': lead', ': reviewer' or "
                "': annotator'."
            )
        raise RelookError("You are not on this Relook's list of users.")
