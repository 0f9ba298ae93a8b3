"""What a server's error means: for one post, or for all of them."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from relook.core.judge.answers import Fault
from relook.core.judge.endpoint import EXAMPLE, KEY, MODEL, URL, Endpoint

FILTERED = r"content.?(filter|policy|management|moderation)|usage polic|flagged|invalid_prompt"
TOO_LONG = r"context.?(length|size|window)|too long|too many tokens|maximum.{0,20}length"
NO_MODEL = r"model.{0,120}(not.found|not exist)|(unknown|invalid|no such|not a valid).model"


@dataclass(frozen=True)
class Complaint:
    status: int
    words: str  # redacted
    wait: float | None  # the seconds that the server asks for

    @classmethod
    def of(cls, status: int, body: Any, headers: Mapping[str, str], to: Endpoint) -> Complaint:
        """Only the fields that describe the error, as others may repeat the whole request."""
        if isinstance(body, dict):
            own = (body.get(name) for name in ("message", "error", "detail", "param", "code"))
            body = " ".join(str(part) for part in own if part and part != status)
        words = " ".join(to.redacted(str(body or "")).encode(errors="replace").decode().split())
        return cls(status, words.replace("\0", ""), _seconds(headers.get("retry-after", "")))

    def __str__(self) -> str:
        return f"{self.status}: {self.words[:200]}".rstrip(": ")

    @property
    def fault(self) -> Fault:
        if self.status == 429:
            return Fault.RATE_LIMITED
        if self.status != 401 and self._says(FILTERED):
            return Fault.REFUSED
        if self.status == 413 or self._says(TOO_LONG):
            return Fault.TOO_LONG
        if self.status in (408, 504):
            return Fault.TIMED_OUT
        return Fault.SERVER if self.status >= 500 else Fault.REJECTED

    def hopeless(self, endpoint: Endpoint) -> str:
        """If no other post would fare better, the cause and the cure."""
        host = endpoint.host
        if self.fault == Fault.REFUSED:
            return ""
        if self.status in (401, 403):
            # Its words are left out, since some servers quote a part of the key.
            return f"{host} refused the key ({self.status}). Check {KEY}."
        if self.status == 402 or self._says("insufficient_quota"):
            return f"The account at {host} has no credit left. Add some, and start again."
        if self.status < 400:
            return f"{host} redirects, and posts go nowhere else. Put the final address in {URL}."
        if self.status < 500 and self._says(NO_MODEL):
            return f"{host} has no model {endpoint.model!r} ({self}). Check {MODEL}."
        if self.status in (404, 405):
            return (
                f"{host} has no chat API at that address, or no such model ({self}). "
                f"Check {MODEL}, and that {URL} ends as {EXAMPLE} does."
            )
        return ""

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words, re.IGNORECASE))


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    return None
