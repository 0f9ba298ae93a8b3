"""The form of a request. It gets plainer for a server that rejects a part of it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from relook.core.judge.prompts import Prompt

MOST_TOKENS = 2000  # an answer takes about 60, but some models think first
# For each part: how a server's complaint names it, and its forms, the best first.
PARTS: dict[str, tuple[str, list[Any]]] = {
    "format": (r"response.?format|json.?(schema|object|mode)|grammar", ["schema", "json", ""]),
    "limit": (r"max_(\w+_)?tokens", ["max_tokens", "max_completion_tokens", ""]),
    "temperature": (r"temperature", [True, False]),
    "system": (r"system.{0,3}(role|message|prompt)|role.{0,40}(system|alternate)", [True, False]),
}


@dataclass(frozen=True)
class Dialect:
    format: str = "schema"
    limit: str = "max_tokens"
    temperature: bool = True
    system: bool = True

    def request(self, prompt: Prompt, message: str) -> dict[str, Any]:
        turns = {"system": prompt.instructions, "user": message}
        if not self.system:
            turns = {"user": f"{prompt.instructions}\n\nThe user's message:\n{message}"}
        body: dict[str, Any] = {"messages": [{"role": r, "content": c} for r, c in turns.items()]}
        if self.format == "schema":
            schema = {"name": "judgement", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.format:
            body["response_format"] = {"type": "json_object"}
        if self.limit:
            body[self.limit] = MOST_TOKENS
        return body | ({"temperature": 0} if self.temperature else {})

    def plainer(self, complaint: str | None = None) -> Dialect | None:
        """In a part that the complaint names, or without one in any part."""
        for part, (named, forms) in PARTS.items():
            later = forms[forms.index(getattr(self, part)) + 1 :]
            if later and (complaint is None or re.search(named, complaint, re.IGNORECASE)):
                return replace(self, **{part: later[0]})
        return None
