"""A stand-in for a language model's server, which records its requests and fails on demand."""

import json
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-4f9c2b7e1d"
HANG, DROP = object(), object()  # no reply until the server is `released`, and none at all


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def fields(self):
        return json.loads(self.body["messages"][-1]["content"].splitlines()[-1])

    @property
    def post(self):
        return self.fields["post"]


def percentage(text):
    return zlib.crc32(text.encode()) % 101


def says(content, finish_reason="stop", **more):
    choice = {"message": {"role": "assistant", "content": content, **more}}
    body = {"choices": [choice | {"finish_reason": finish_reason}], "usage": {"total_tokens": 10}}
    return 200, body, {}


def error(status, message="", headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


def answer(request):
    """For the sample's labels. Its numbers depend on the text alone."""
    if implication := request.fields.get("implication"):
        fields = {"fits": percentage(request.post + implication), "rewrite": "something else"}
    else:
        hostile = percentage(request.post)
        fields = {"chances": {"hostile": hostile, "harmless": 100 - hostile}}
    return says(json.dumps({"reason": "It reads so.", **fields}))


class ChatServer(ThreadingHTTPServer):
    """`reply` takes a request, and may return None to leave it to `answer`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.reply, self.released = [], answer, threading.Event()
        self.host, self.lock = f"http://127.0.0.1:{self.server_port}", threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    @property
    def posts(self):
        return [request.post for request in self.requests]

    def be_the_judge(self, monkeypatch):
        monkeypatch.setenv("RELOOK_JUDGE_URL", f"{self.host}/v1")
        monkeypatch.setenv("RELOOK_JUDGE_MODEL", "stand-in")
        monkeypatch.setenv("RELOOK_JUDGE_KEY", KEY)

    def server_close(self):
        self.released.set()
        self.shutdown()
        super().server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {n.lower(): value for n, value in self.headers.items()}, body)
        with self.server.lock:
            self.server.requests.append(request)
            reply = self.server.reply(request) or answer(request)
        if reply is HANG:
            self.server.released.wait(60)
        if reply in (HANG, DROP):
            return
        status, content, headers = reply
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
