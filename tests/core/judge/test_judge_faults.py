"""Asking a server that fails in every way that servers do."""

import logging
import os
import time
from base64 import b64encode
from contextlib import closing
from email.utils import formatdate

import pytest
from support.chat_server import DROP, HANG, KEY, ChatServer, error, says

from relook import RelookError
from relook.core.dataset.opinion import Subject
from relook.core.judge.answers import REFUSAL, Fault
from relook.core.judge.asking import GIVE_UP_AFTER, Asking
from relook.core.judge.connection import Connection
from relook.core.judge.endpoint import from_environment
from relook.core.judge.prompts import Prompt, message
from relook.core.progress import silent

PROMPT = Prompt(Subject.LABELS, ("harmless", "hostile"), "")


@pytest.fixture(autouse=True)
def workspace():
    """None is needed here."""


def ask(posts="abc", parallel=2, timeout=30, kept=None):
    kept = {} if kept is None else kept
    with closing(Connection(from_environment(), timeout)) as connection:
        asking = Asking(connection, PROMPT)
        asking.ask_all({post: message(post) for post in posts}, kept.__setitem__, parallel, silent)
    return kept, asking


def test_requests_are_parallel_up_to_the_limit(chat_server):
    def reply(request):
        if len(chat_server.requests) == 4:
            chat_server.released.set()
        return HANG if len(chat_server.requests) in (2, 3, 4) else None

    chat_server.reply = reply
    kept, asking = ask("abcdef", parallel=3)
    assert len(kept) == 6 and sorted(chat_server.posts[1:4]) == [*"bcd"]
    assert asking.faults == {Fault.SERVER: 3} and asking.tokens == 60


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (error(429), Fault.RATE_LIMITED),
        (error(429, headers={"Retry-After": formatdate(0, usegmt=True)}), Fault.RATE_LIMITED),
        (error(503, "Loading model"), Fault.SERVER),
        ((502, "<html>Bad gateway</html>", {}), Fault.SERVER),
        (DROP, Fault.SERVER),
        (error(504), Fault.TIMED_OUT),
    ],
)
def test_a_passing_fault_is_counted_and_tried_again(chat_server, reply, fault):
    chat_server.reply = lambda request: chat_server.posts.count(request.post) == 1 and reply
    kept, asking = ask()
    assert len(kept) == 3 and all(kept.values()) and asking.faults == {fault: 3}


def test_a_request_that_hangs_times_out(chat_server):
    chat_server.reply = lambda request: HANG
    kept, asking = ask("a", timeout=0.05)
    assert not kept and asking.faults == {Fault.TIMED_OUT: 2}


def test_a_rate_limit_is_waited_out(chat_server):
    times = []

    def reply(request):
        times.append(time.monotonic())
        return len(times) == 1 and error(429, headers={"Retry-After": "0.2"})

    chat_server.reply = reply
    assert len(ask()[0]) == 3 and times[1] - times[0] >= 0.2


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (says(None, refusal="No."), Fault.REFUSED),
        (says("", "content_filter"), Fault.REFUSED),
        (says("I can't assist with that."), Fault.REFUSED),
        (error(400, "The response was filtered", code="content_filter"), Fault.REFUSED),
        (error(403, "Your input was flagged"), Fault.REFUSED),
        (error(400, "This model's maximum context length is 2048 tokens"), Fault.TOO_LONG),
        (error(400, "request (900 tokens) exceeds the available context size"), Fault.TOO_LONG),
        ((413, "", {}), Fault.TOO_LONG),
        (says('{"reason": "It goes on and', "length"), Fault.MALFORMED),
        ((200, "<html>Hello</html>", {}), Fault.MALFORMED),
        ((200, {"choices": []}, {}), Fault.MALFORMED),
        (error(400, "Something else"), Fault.REJECTED),
    ],
)
def test_one_posts_fault_spares_the_others_and_only_a_refusal_is_kept(chat_server, reply, fault):
    chat_server.reply = lambda request: request.post == "b" and reply
    kept, asking = ask()
    assert kept["a"] and kept["c"] and asking.faults == {fault: 1}
    assert kept.get("b") == (REFUSAL if fault == Fault.REFUSED else None)
    assert sorted(chat_server.posts) == [*"abc"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY[:9]}***"), "Check RELOOK_JUDGE_KEY"),
        (error(404, f"model 'stand-in' not found for {KEY}"), "no model 'stand-in'"),
        (error(400, "stand-in is not a valid model ID"), "Check RELOOK_JUDGE_MODEL"),
        ((404, "404 page not found", {}), "RELOOK_JUDGE_URL ends as"),
        (error(429, "No quota", code="insufficient_quota"), "no credit left"),
        (error(429, headers={"Retry-After": "3600"}), "Start again in 60 minutes"),
    ],
)
def test_what_no_post_would_survive_fails_at_the_first_request(chat_server, reply, words):
    chat_server.reply = lambda request: reply
    with pytest.raises(RelookError, match=words) as raised:
        ask()
    assert len(chat_server.requests) == 1 and KEY[:9] not in str(raised.value)


def test_a_server_that_is_gone_fails_at_once(chat_server):
    chat_server.server_close()
    with pytest.raises(RelookError, match=f"Cannot reach {chat_server.host} .* is running"):
        ask()


def test_a_lasting_rate_limit_stops_the_work_and_keeps_the_answers(chat_server):
    chat_server.reply, kept = lambda request: request.post > "b" and error(429), {}
    with pytest.raises(RelookError, match=r"limits the rate.*answers so far are kept"):
        ask("abcdef", parallel=1, kept=kept)
    assert list(kept) == [*"ab"] and set(chat_server.posts) == {*"abc"}


def test_a_model_that_never_answers_does_not_get_the_whole_budget(chat_server):
    chat_server.reply = lambda request: says("Hello!")
    _, asking = ask([f"post {n}" for n in range(200)], parallel=1)
    assert asking.gave_up and len(chat_server.requests) == GIVE_UP_AFTER


def test_a_redirect_is_not_followed(chat_server):
    with ChatServer() as other:
        chat_server.reply = lambda request: (307, "", {"Location": f"{other.host}/v1"})
        with pytest.raises(RelookError, match="redirects"):
            ask()
        assert not other.requests


@pytest.mark.parametrize(
    ("rejected", "complaint", "remains"),
    [
        ("'json_schema'", "response_format json_schema is unavailable", "json_object"),
        ("'response_format'", "Unknown field: response_format", "temperature"),
        ("'max_tokens'", "Unsupported parameter: 'max_tokens'", "max_completion_tokens"),
        ("_tokens'", "'max_tokens' is too large for the maximum context length", "json_schema"),
        ("'temperature'", "'temperature' does not support 0 with this model", "json_schema"),
        ("'system'", "System role not supported", "do not obey"),
        ("'temperature'", "Bad request", "system"),
    ],
)
def test_a_rejected_parameter_is_met_once_and_left_out(chat_server, rejected, complaint, remains):
    chat_server.reply = lambda request: rejected in str(request.body) and error(400, complaint)
    kept, asking = ask()
    assert len(kept) == 3 and not asking.faults and sorted(chat_server.posts)[-3:] == [*"abc"]
    assert remains in str(chat_server.requests[-1].body)


def test_a_post_that_is_rejected_in_every_form_leaves_the_form_alone(chat_server):
    chat_server.reply = lambda request: request.post == "a" and error(400, "No")
    assert sorted(ask()[0]) == [*"bc"]
    assert chat_server.requests[-1].body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("key", [KEY, ""])
def test_settings_for_other_servers_are_never_used(chat_server, monkeypatch, key):
    with ChatServer() as other:
        foreign = dict.fromkeys(("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"), "foreign")
        foreign |= {"BASE_URL": other.host, "CUSTOM_HEADERS": "X-Key: foreign"}
        for name, value in foreign.items():
            monkeypatch.setenv(f"OPENAI_{name}", value)
        for name, value in {"http_proxy": other.host, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("RELOOK_JUDGE_KEY", key)
        ask("a")
        assert not other.requests and os.environ["OPENAI_API_KEY"] == "foreign"
        monkeypatch.delenv("RELOOK_JUDGE_URL")
        with pytest.raises(RelookError, match="No judge is set up"):
            ask("a")
    (request,) = chat_server.requests
    assert request.headers["authorization"] == f"Bearer {key or 'none'}"
    assert "foreign" not in str(request)


def test_secrets_in_the_address_are_used_and_never_shown(chat_server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    url = chat_server.host.replace("//", f"//ann:{KEY}%2F@") + "/v1/chat/completions?key=s3cret"
    monkeypatch.setenv("RELOOK_JUDGE_URL", url)
    monkeypatch.delenv("RELOOK_JUDGE_KEY")
    chat_server.reply = lambda r: error(500, f"{r.path} {r.headers['authorization']} {KEY}/")
    _, asking = ask("a")
    basic, request = b64encode(f"ann:{KEY}/".encode()).decode(), chat_server.requests[0]
    assert request.path == "/v1/chat/completions?key=s3cret"
    assert request.headers["authorization"] == f"Basic {basic}"
    shown = f"{asking.endpoint} {asking.endpoint!r} {asking.last_complaint} {caplog.text}"
    assert "(hidden)" in shown and not any(secret in shown for secret in (KEY, basic, "s3cret"))


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("URL", KEY),
        ("URL", f"http://ann:{KEY}@127.0.0.1/v1"),  # as well as a key
        ("URL", f"http://{KEY}/x@127.0.0.1/v1"),
        ("URL", f"http://127.0.0.1:{KEY}/v1"),
        ("KEY", f"{KEY}\nmore"),
        ("MODEL", ""),
    ],
)
def test_a_wrong_variable_is_named_and_not_quoted(chat_server, monkeypatch, variable, value):
    monkeypatch.setenv(f"RELOOK_JUDGE_{variable}", value)
    with pytest.raises(RelookError, match=f"RELOOK_JUDGE_{variable}") as raised:
        from_environment()
    assert KEY not in str(raised.value)
