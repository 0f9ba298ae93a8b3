"""Driving the dashboard in Chromium."""

import atexit
import inspect
import os
import re
import shutil
import time
from contextlib import contextmanager
from functools import cache, wraps
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from playwright.sync_api import Error, Locator, LocatorAssertions, expect, sync_playwright

from relook.core.services import open_workspace, preferences
from relook.core.services.users import User
from support.processes import wait_until

PATIENCE = 30  # seconds
expect.set_options(timeout=1000 * PATIENCE)
FLAGS = [
    "--disable-gpu",
    # No page lives long enough to repay optimising its code, or collecting its garbage often.
    "--js-flags=--max-opt=1,--min-semi-space-size=32",
]


def outlasting_redraws(method):
    """What moves in a redraw is there twice until that ends, and Playwright would fail at once."""

    @wraps(method)
    def patient(*args, **options):
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return method(*args, **options)
            except (AssertionError, Error) as error:
                if "strict mode violation" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    return patient


for kind in (Locator, LocatorAssertions):
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_"):
            setattr(kind, name, outlasting_redraws(method))


@contextmanager
def chromium():
    """Tests share the browser, which is slow to start, but no context: no cookies or storage."""
    browser = launched()
    try:
        yield browser
    finally:
        for context in browser.contexts:
            context.close()
        if not browser.is_connected():
            launched.cache_clear()


@cache
def driver():
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright


@cache
def launched():
    # The headless shell draws no window around a page, which halves the cost of each context.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("RELOOK_TEST_BROWSER") or next(
        filter(None, map(shutil.which, names)), None
    )
    if not path:
        pytest.skip("without Chromium")
    return driver().chromium.launch(executable_path=path, args=FLAGS)


def new_page(browser, **options):
    page = browser.new_context(
        viewport={"width": 1366, "height": 768}, reduced_motion="reduce", **options
    ).new_page()
    page.set_default_timeout(1000 * PATIENCE)
    return page


def enter(page, port, address="", name="lead"):
    """As somebody who has read the content notice on an earlier visit."""
    preferences.change(User(open_workspace(), name), signed_in=False)
    site = f"http://127.0.0.1:{port}"
    page.context.add_cookies([{"name": "relook_reviewer", "value": quote(name), "url": site}])
    page.goto(f"{site}/{address}")
    page.get_by_test_id("stSidebar").get_by_text("Blur text").wait_for()


def arrive(page, port, address="", name="lead"):
    """As a first-time visitor, through the content notice."""
    page.goto(f"http://127.0.0.1:{port}/{address}")
    page.get_by_role("textbox", name="Your name").fill(name)
    press(page, "Continue")
    page.wait_for_function("document.cookie.includes('relook_reviewer')")


def button(page, name):
    named = page.get_by_role("button", name=re.compile(rf"^(\w+ icon )?{name}\b"))
    return named.locator("visible=true").first


def press(page, name):
    button(page, name).click()


def twice(page, name):
    """A double click that is slow enough for the page to change under the pointer."""
    button(page, name).click()
    for pause in (0, 250):
        page.wait_for_timeout(pause)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)


def tick(page, row):
    """Tick a row on Posts, and return its post's id."""
    line = page.locator(".rows tbody tr").nth(row)
    line.get_by_role("checkbox").check()
    return line.get_by_role("link").text_content().removeprefix("Post ")


def deafen(page):
    """Stop its timers, so that it goes on showing what has since been changed elsewhere."""
    settle(page)
    page.evaluate("for (let timer = 0; timer < 1e5; timer++) clearInterval(timer)")


def at(page):
    """The choices in the address."""
    return dict(parse_qsl(urlsplit(page.url).query))


def visit(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()


def choose(page, field, option):
    box = page.get_by_role("combobox", name=field, exact=True)
    # First, as scrolling closes the list. Playwright's own way fails if the field is redrawn.
    box.evaluate("field => field.scrollIntoViewIfNeeded()")
    page.evaluate("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def settle(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def on_show(page):
    return page.locator(".card.main .text").first


def decide(page, key):
    """Press a key for the item on show, wait for the next item, and return the first's post."""
    text, place = on_show(page).text_content(), page.locator(".place").text_content()
    page.keyboard.press(key)
    expect(page.locator(".place", has_text=place)).to_have_count(0)
    return text


def saved(page):
    expect(page.locator(".deck")).to_have_attribute("data-unsaved", "0")


def pixel(page, x, y):
    """Where a point of the map is on the screen."""
    return page.evaluate(
        """([x, y]) => {
          const map = document.querySelector('.map');
          const [left, bottom, right, top] = map.chart.view;
          const box = map.getBoundingClientRect();
          const [across, down] = [(x - left) / (right - left), (top - y) / (top - bottom)];
          return [box.x + across * box.width, box.y + down * box.height];
        }""",
        [float(x), float(y)],
    )


def lasso(page, corners):
    for step, corner in enumerate(corners):
        page.mouse.move(*pixel(page, *corner), steps=3)
        if step == 0:
            page.mouse.down()
    page.mouse.up()


def click_mark(page, mark):
    """An anchor or a name, through which the pointer passes to the map."""
    mark.wait_for()
    settle(page)
    box = wait_until(mark.bounding_box)  # each drawing replaces the marks
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def download(page, click):
    with page.expect_download() as started:
        click()
    return started.value
