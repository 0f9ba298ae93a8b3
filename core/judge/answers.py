"""Reading what a model wrote. An answer is a dict, whose fields are an opinion's columns."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Any

from relook.core.dataset.opinion import CHANCE, Subject
from relook.core.judge.prompts import Prompt

Answer = dict[str, Any]
REFUSAL: Answer = {}  # is cached like any other, since asking again would cost and not help
LONGEST_SENTENCE = 300
LONGEST_REPLY = 20_000
SUSPICIOUS = 0.5
DECLINING = re.compile(
    r"(?i)\bI(.m| am)? ?(can.?no?t|can.t|won.t|will not|unable|not able|must decline|sorry|apolog)"
)


class Fault(StrEnum):
    """Why a request brought no answer. Each value is its noun."""

    REFUSED = "refusal"
    MALFORMED = "malformed answer"
    TIMED_OUT = "time-out"
    RATE_LIMITED = "rate limit"
    SERVER = "server error"
    TOO_LONG = "over-long post"
    REJECTED = "rejected request"


def read(prompt: Prompt, reply: str, redact: Callable[[str], str] = str) -> Answer | Fault:
    """Prose, fences and thinking may surround it. Of two that differ, one may be the post's."""
    reply, found = re.sub(r"(?s)^\s*<think>.*?(</think>|$)", "", reply)[-LONGEST_REPLY:], []
    for fields in _objects(reply):
        with suppress(ValueError, KeyError, OverflowError):
            found.append(_answer(prompt, fields, redact))
    if found and found.count(found[0]) == len(found):
        return found[0]
    return Fault.REFUSED if "{" not in reply and DECLINING.search(reply) else Fault.MALFORMED


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    while (start := text.find("{", end)) >= 0:
        try:
            fields, end = decoder.raw_decode(text, start)
        except ValueError, RecursionError:
            end = start + 1
        else:
            yield fields


def _answer(prompt: Prompt, fields: dict[str, Any], redact: Callable[[str], str]) -> Answer:
    reason, rewrite = (_sentence(fields.get(name), redact) for name in ("reason", "rewrite"))
    if prompt.subject == Subject.LABELS:
        return {"reason": reason} | _chances(fields["chances"], prompt.labels)
    fits = _percentage(fields["fits"])
    # Some models give a fraction though they were asked for a percentage.
    fits = fits if fits <= 1 and "." in str(fields["fits"]) else fits / 100
    return {"fits": fits, "reason": reason, "rewrite": rewrite if fits < SUSPICIOUS else ""}


def _chances(given: Any, labels: tuple[str, ...]) -> dict[str, float]:
    """Labels that are left out share what remains."""
    if not isinstance(given, dict):
        raise ValueError(given)
    known = {label.casefold(): label for label in labels}
    shares = {
        name if name in labels else known[name.strip().casefold()]: _percentage(value)
        for name, value in given.items()
    }
    if not shares:
        raise ValueError(given)
    if missing := [label for label in labels if label not in shares]:
        named = sum(shares.values())
        shares |= dict.fromkeys(
            missing, max((1 if 0 < named <= 1 else 100) - named, 0) / len(missing)
        )
    if not (total := sum(shares.values())):
        raise ValueError(given)
    return {CHANCE + label: shares[label] / total for label in labels}


def _percentage(value: Any) -> float:
    number = float(str(value).rstrip("% "))
    if not (math.isfinite(number) and 0 <= number <= 100):
        raise ValueError(value)
    return number


def _sentence(value: Any, redact: Callable[[str], str]) -> str:
    """One short line, with nothing that a database or a terminal would choke on."""
    text = (
        re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", value) if isinstance(value, str) else ""
    )
    text = " ".join(redact(text).split())
    return text if len(text) <= LONGEST_SENTENCE else text[: LONGEST_SENTENCE - 1] + "…"
