"""The dashboard behind a real nginx, set up as the manual says."""

import http.client
import re
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.browser import (
    chromium,
    decide,
    download,
    new_page,
    on_show,
    press,
    saved,
    settle,
    visit,
)
from support.processes import answers, free_port, refusal, wait_until

import relook

HEADER = "X-Forwarded-User"
PROXY = "127.0.0.2"
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE |= {"Sec-WebSocket-Key": "A" * 22 + "=="}


@pytest.fixture
def users(tmp_path):
    (tmp_path / "users.txt").write_text("# reviewers\r\nAnn\r\nbo\r\nzoë\r\n", "utf-8-sig")
    return tmp_path / "users.txt"


@pytest.fixture
def site(serve, users, tmp_path):
    """The ports of the proxy and of Relook itself."""
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("without nginx")
    _, inner = serve(
        None, "--user-header", HEADER, "--users", users, "--proxy", PROXY, "--no-worker"
    )
    manual = Path(__file__).parents[2].joinpath("docs/deployment.md").read_text("utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    location = location.replace("/etc/nginx", str(tmp_path)).replace("8501", str(inner))
    passwords = "".join(f"{name}:{{PLAIN}}secret\n" for name in ("ann", "bo", "zoë", "eve"))
    (tmp_path / "relook.passwords").write_text(passwords, "utf-8")
    outer, folders = free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} http { access_log off;"
        + "".join(f"{name}_temp_path temp;" for name in folders)
        + f"server {{ listen 127.0.0.1:{outer}; proxy_bind {PROXY}; {location} }} }}"
    )
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "log"]) as proxy:
        try:
            wait_until(lambda: answers(outer), 10)
            yield outer, inner
        finally:
            proxy.kill()


def status(port, path, user="", method="GET", **headers):
    if user:
        headers["Authorization"] = "Basic " + b64encode(f"{user}:secret".encode()).decode()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, headers=headers | (UPGRADE if "stream" in path else {}))
    return connection.getresponse().status


def downloaded_from(page):
    with page.expect_request("**/download/*") as asked:
        download(page, lambda: press(page, "CSV"))
    return urlsplit(asked.value.url).path


def test_only_listed_users_get_anything_and_decide_under_their_names(scanned, site, users):
    outer, inner = site
    with chromium() as browser:
        page = new_page(browser, http_credentials={"username": "ann", "password": "secret"})
        page.context.add_cookies(
            [{"name": "relook_reviewer", "value": "bo", "url": f"http://127.0.0.1:{outer}"}]
        )
        page.goto(f"http://127.0.0.1:{outer}/review")
        expect(page.get_by_role("textbox", name="Your name")).to_be_disabled()
        press(page, "Continue")
        expect(on_show(page)).to_be_visible()
        decide(page, "x")
        saved(page)

        # As if bo had used this browser, and lost the connection.
        theirs = {"dataset": scanned.token, "reviewer": "bo", "action": "contest", "batch": "b"}
        page.evaluate("entry => localStorage['relook.decision.b'] = JSON.stringify(entry)", theirs)
        page.reload()
        expect(on_show(page)).to_be_visible()
        decide(page, "s")
        saved(page)
        assert relook.history("s").reviewer.tolist() == ["Ann", "Ann"]
        assert page.evaluate("'relook.decision.b' in localStorage")

        visit(page, "Export")
        file = downloaded_from(page)
        paths = ["/", "/review", file, "/_stcore/stream", "/_stcore/health", "/_stcore/metrics"]
        assert [status(outer, path, "zoë") for path in paths] == [200, 200, 200, 101, 200, 200]
        claims = {HEADER: "ann", "X-Relook-Signed-In": "ann", "X-Forwarded-For": PROXY}
        for path in paths:
            assert status(outer, path, **claims) == 401
            assert status(outer, path, "eve", **claims) == 403
            assert status(inner, path) == status(inner, path, **claims) == 403
            assert status(outer, path, "ann", Origin="http://127.0.0.1:1") == 403
        assert status(inner, "/_stcore/upload_file/a/b", method="PUT", **claims) == 403

        visit(page, "Review")
        expect(on_show(page)).to_be_visible()
        users.write_text("bo")
        decide(page, "x")
        expect(page.get_by_text("1 waiting in this browser")).to_be_visible()
        assert len(relook.history("s")) == 2 and status(outer, file, "ann") == 403


def pages(page):
    return page.get_by_test_id("stSidebarNav").get_by_role("link")


@pytest.mark.slow
def test_a_reviewer_browses_and_decides_and_no_more(scanned, site, users):
    outer, _ = site
    users.write_text("ann: lead\nbo: reviewer\nzoë: reviwer", "utf-8")
    claim = {"X-Relook-Signed-In": "ann", HEADER: "ann"}
    with chromium() as browser:
        credentials = {"username": "bo", "password": "secret"}
        page = new_page(browser, http_credentials=credentials, extra_http_headers=claim)
        page.context.add_cookies(
            [{"name": "relook_reviewer", "value": "ann", "url": f"http://127.0.0.1:{outer}"}]
        )
        page.goto(f"http://127.0.0.1:{outer}/review")
        press(page, "Continue")
        expect(on_show(page)).to_be_visible()
        decide(page, "x")
        saved(page)
        assert relook.history("s").reviewer.tolist() == ["bo"]

        allowed = ["Overview", "Review", "Posts", "Map", "Topics", "Clusters", "Annotators"]
        expect(pages(page)).to_contain_text(allowed)
        expect(pages(page)).to_have_count(len(allowed))
        for name in allowed:
            visit(page, name)
            settle(page)
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
            buttons = re.compile("Scan|Train|Download|Name|Delete")
            expect(page.get_by_role("button", name=buttons, include_hidden=True)).to_have_count(0)
        for name in ("Export", "Import", "Datasets", "Rounds", "Experiments"):
            page.goto(f"http://127.0.0.1:{outer}/{name.lower()}")
            expect(page.get_by_text(f"The {name} page is for leads")).to_be_visible()

        # The same tab, without a reload, as a lead and then as a reviewer again.
        users.write_text("ann\nbo\nzoë: reviwer", "utf-8")
        visit(page, "Posts")
        visit(page, "Export")
        file = downloaded_from(page)
        visit(page, "Datasets")
        page.get_by_role("textbox", name="Type the dataset's name").fill("s")
        settle(page)
        users.write_text("ann\nbo: reviewer\nzoë: reviwer", "utf-8")
        press(page, "Delete")
        expect(page.get_by_text("The Datasets page is for leads")).to_be_visible()
        assert relook.list_datasets().name.tolist() == ["s"]

    assert status(outer, file, "bo", **claim) == 403
    assert status(outer, "/_stcore/upload_file/a/b", "bo", "PUT", **claim) == 403
    assert [status(outer, "/", name) for name in ("ann", "bo", "zoë")] == [200, 200, 403]


def test_without_sign_in_it_serves_its_own_machine_alone(serve):
    _, port = serve(None, "--no-worker")
    assert not answers(port, host="127.0.0.2")
    for path, accepted in {"/": 200, "/_stcore/stream": 101}.items():
        assert status(port, path) == accepted
        assert status(port, path, Host="rebound.invalid") == 403
        for header in ("X-Forwarded-For", HEADER):
            assert status(port, path, **{header: "192.0.2.1"}) == 403
        assert status(port, path, Origin="http://localhost:1") == 403


def test_it_refuses_to_start_beyond_loopback_without_both(users, tmp_path):
    def message(*options):
        return refusal("serve", "--host", "0.0.0.0", "--port", free_port(), *options)

    assert "needs sign-in" in message() and "needs sign-in" in message("--user-header", HEADER)
    both = "--user-header", HEADER, "--users", users
    assert "anyone could claim" in message(*both, "--proxy", "0.0.0.0/0")
    users.write_text("# nobody yet")
    assert "names nobody" in message(*both)
