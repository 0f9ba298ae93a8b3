"""The judge's server. It comes only from the environment, so that no visitor can name one."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from relook.core.errors import RelookError

URL, MODEL, KEY = "RELOOK_JUDGE_URL", "RELOOK_JUDGE_MODEL", "RELOOK_JUDGE_KEY"
EXAMPLE = "http://localhost:11434/v1"
HIDDEN = "(hidden)"
LONG_SECRET = 8  # a shorter one may be a placeholder such as `none`, and so an ordinary word


@dataclass(frozen=True)
class Endpoint:
    """Only `host` and `model` may be shown or stored."""

    host: str  # with its scheme and port
    model: str
    path: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    authorization: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.model} at {self.host}"

    @property
    def is_local(self) -> bool:
        return bool(re.fullmatch(r"localhost|127[.\d]+|::1", urlsplit(self.host).hostname or ""))

    def redacted(self, text: str, shortest: int = 1) -> str:
        """For whatever the server says, since it may repeat what it was sent."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            if len(secret) >= shortest:
                edge = "" if len(secret) >= LONG_SECRET else r"\b"
                text = re.sub(edge + re.escape(secret) + edge, HIDDEN, text)
        return text


def from_environment() -> Endpoint:
    """No message quotes a variable, since the key may have been put into the wrong one."""
    url, model, key = (os.environ.get(name, "").strip() for name in (URL, MODEL, KEY))
    if not url or not model:
        raise RelookError(
            f"No judge is set up. Where Relook runs, set {URL} to an address such as {EXAMPLE}, "
            f"{MODEL} to the model's name and, if the server needs a key, {KEY}."
        )
    if len(model) > 100 or not model.isprintable():
        raise RelookError(f"{MODEL} needs a name of at most 100 printable characters.")
    if not (key.isascii() and key.isprintable()):
        raise RelookError(f"{KEY} has a line break or a character that no key has. Copy it again.")
    try:
        parts = urlsplit(url)
        # An @ further on is a password with a slash in it, whose start would pass for the host.
        is_sound = parts.hostname and parts.port != 0 and url.count("@") == parts.netloc.count("@")
    except ValueError:
        is_sound = False
    if not is_sound or parts.scheme not in ("http", "https") or re.search(r"[^!-~]", url):
        raise RelookError(f"{URL} is not an address such as {EXAMPLE}.")

    login = [unquote(part or "") for part in (parts.username, parts.password)]
    if any(login) and key:
        raise RelookError(f"{URL} has a user or a password, and {KEY} is set too. Keep one.")
    basic = b64encode(":".join(login).encode()).decode() if any(login) else ""
    query = dict(parse_qsl(parts.query))
    secrets = {key, basic, *login, *query.values()} - {""}
    return Endpoint(
        host=f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}",
        model=model,
        path=parts.path.rstrip("/").removesuffix("/chat/completions"),
        query=query,
        authorization=f"Basic {basic}" if basic else f"Bearer {key or 'none'}",
        secrets=(*secrets, *(quote(secret, safe="") for secret in secrets)),
    )
