"""A stand-in for Hugging Face, which can be cut off and counts what it is asked."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants

COMMIT = "0123456789" * 4


class Hub(ThreadingHTTPServer):
    def __init__(self, folders, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folders, self.asked, self.withheld, self.gated = folders, [], (), ()
        self.variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
            "HF_TOKEN": "none",
        }
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def be_the_hub(self, monkeypatch):
        """Of this process, whose libraries have read the variables already."""
        address, cache = self.variables["HF_ENDPOINT"], self.variables["HF_HUB_CACHE"]
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", self.variables["HF_TOKEN"])

    def server_close(self):
        self.shutdown()
        super().server_close()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        repo, _, rest = self.path[1:].partition("/resolve/")
        name, folder = rest.partition("/")[2], self.server.folders.get(repo)
        found = folder and (folder / name).is_file()
        content = (folder / name).read_bytes() if found else b""
        if self.path.endswith(self.server.withheld):
            self.send_response(403)
        elif self.path.endswith(self.server.gated):
            self.send_response(401)
            self.send_header("X-Error-Code", "GatedRepo")
        else:
            self.send_response(200 if found else 404)
            # Like a mirror, it says nothing more about a missing file.
            if found:
                self.send_header("X-Repo-Commit", COMMIT)
                self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", len(content))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass
