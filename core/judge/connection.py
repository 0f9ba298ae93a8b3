"""One request, through OpenAI's client. Only a judge's own process imports this."""

import json
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import openai

from relook.core.judge.answers import Fault
from relook.core.judge.complaints import Complaint
from relook.core.judge.endpoint import Endpoint

CONNECT_SECONDS = 10


class Unreachable(Exception):
    """Nothing was sent."""


@dataclass(frozen=True)
class Reply:
    text: str
    is_refusal: bool = False
    tokens: int = 0  # in and out, if the server says


class Connection:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.endpoint = endpoint
        for library in ("openai", "httpx2", "httpcore2"):
            logging.getLogger(library).setLevel(logging.ERROR)  # or they may log addresses
        # The client would take keys, accounts and headers that are meant for another server.
        others = {n: os.environ.pop(n) for n in list(os.environ) if n.startswith("OPENAI_")}
        try:
            self._client = openai.OpenAI(
                base_url=endpoint.host + endpoint.path,
                api_key="none",
                default_headers={"Authorization": endpoint.authorization},
                default_query=endpoint.query,
                timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
                max_retries=0,
                # Neither a redirect nor, for this machine, a proxy may take posts elsewhere.
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False, trust_env=not endpoint.is_local
                ),
            )
        finally:
            os.environ.update(others)

    def send(self, request: dict[str, Any]) -> Reply | Complaint | Fault:
        create = self._client.chat.completions.with_raw_response.create
        try:
            return _reply(create(model=self.endpoint.model, **request).text)
        except openai.APIStatusError as error:
            return Complaint.of(
                error.status_code, error.body, error.response.headers, self.endpoint
            )
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
                raise Unreachable(self.endpoint.redacted(str(error.__cause__))) from None
            return Fault.TIMED_OUT if isinstance(error, openai.APITimeoutError) else Fault.SERVER

    def close(self) -> None:
        self._client.close()


def _reply(body: str) -> Reply | Fault:
    """Read by hand, since servers leave out fields that the client's types require."""
    try:
        completion = json.loads(body)
        choice, tokens = completion["choices"][0], 0
        said = choice.get("message") or {}
        is_refusal = bool(said.get("refusal")) or choice.get("finish_reason") == "content_filter"
        content = said.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
    except ValueError, LookupError, TypeError, AttributeError:
        return Fault.MALFORMED
    with suppress(ValueError, LookupError, TypeError):
        tokens = int(completion["usage"]["total_tokens"])
    return Reply(str(content), is_refusal, tokens)
