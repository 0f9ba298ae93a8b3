"""The dashboard's waits in Chromium, on synthetic posts: interaction.py WORKSPACE [--posts N...]

Each wait runs from the key press or mouse release until its result is painted.
"""

import argparse
import os
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import synthetic
from playwright.sync_api import Page, sync_playwright
from tables import show

from relook.core.store import reviewers
from relook.core.store.workspace import open_workspace
from relook.dashboard.access import Access
from relook.dashboard.launcher import dashboard

PORT, REVIEWER, REPEATS = 8599, "benchmark", 7
WATCH = """(selector) => {
  const part = () => document.querySelector(selector);
  const read = () => part()?.dataset.picture ?? part()?.textContent;
  const before = read();
  let start;
  const begin = (event) => (start = event.timeStamp);
  for (const name of ["keydown", "pointerup"]) addEventListener(name, begin, true);
  window.waited = new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (!read() || read() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    const changes = { childList: true, characterData: true, attributeFilter: ["data-picture"] };
    observer.observe(document.body, { subtree: true, ...changes });
  });
}"""
DRAWN = "document.querySelector('.map[data-picture]')"
FIGURE_BYTES = "(map) => JSON.stringify(map.chart.scene).length"
PANEL = ".st-key-panel .scroll"


@contextmanager
def browser(address: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": "relook_reviewer", "value": REVIEWER, "url": address}])
        yield page


def wait(page: Page, selector: str, act: Callable[[], object], rest: float = 1.5) -> float:
    page.evaluate(WATCH, selector)
    act()
    milliseconds = page.evaluate("waited")
    time.sleep(rest)
    return milliseconds


def load(page: Page, address: str, shown: str) -> float:
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_function(shown)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return 1000 * (time.perf_counter() - start)


def on_the_map(page: Page) -> dict[str, list[float]]:
    box, search = (
        page.locator(".map").bounding_box(),
        page.get_by_placeholder("Search"),
    )

    def lasso(size: float) -> None:
        for step, angle in enumerate(np.linspace(0, 6.2, 12)):
            x, y = 0.5 + size * np.cos(angle), 0.5 + size * np.sin(angle)
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if not step:
                page.mouse.down()
        page.mouse.up()

    def searching(words: str, result: str) -> float:
        search.fill(words)
        return wait(page, result, lambda: search.press("Enter"))

    def filtering() -> float:
        field = page.get_by_role("combobox", name="Cluster")
        field.fill("")
        field.click()
        return wait(page, ".map", page.get_by_role("option").nth(2).click)

    def recolouring(place: int) -> float:
        page.get_by_role("combobox", name="Colour by").click()
        return wait(page, ".map", page.get_by_role("option").nth(place).click)

    anchors, turns = page.locator(".map .anchor"), range(REPEATS)
    numbers = np.array([1, 40, 900, 7, 2_000, 3, 150])
    words, more = ([*map(synthetic.word, some)] for some in (numbers, numbers + 1))
    waits = {
        "Lasso": [wait(page, ".st-key-panel", lambda n=n: lasso(0.49 - 0.01 * n)) for n in turns],
        "Click on an anchor": [],
        "Search, to its list": [searching(one, PANEL) for one in words],
        "Search, to the lit map": [searching(one, ".map") for one in more],
    }
    page.get_by_role("button", name="Clear").last.click()
    time.sleep(2)
    for n in turns:
        click = partial(anchors.nth(n).click, force=True)
        waits["Click on an anchor"].append(wait(page, PANEL, click))
        page.get_by_role("button", name="Back").click()
        time.sleep(1.5)
    waits["Recolour, until it is drawn"] = [recolouring(n % 5 + 1) for n in turns]
    page.get_by_role("button", name="Filter").click()
    return waits | {"Filter, until it is drawn": [filtering() for _ in turns]}


def measure(name: str) -> dict[str, str]:
    figures = {}
    with dashboard(open_workspace(), PORT, Access()) as (address, _):
        server = max(psutil.Process().children(), key=lambda child: child.create_time())
        for state in ("new", "running"):
            with browser(address) as page:
                taken = load(page, f"{address}/map?dataset={name}", DRAWN)
                figures[f"Map in a new browser, server {state}"] = f"{taken / 1000:.1f} s"
        with browser(address) as page:
            load(page, f"{address}/map?dataset={name}", DRAWN)
            size = page.locator(".map").evaluate(FIGURE_BYTES)
            figures["The figure"] = f"{size / 1e6:.2f} MB"
            time.sleep(2)
            for action, waits in on_the_map(page).items():
                figures[action] = f"{statistics.median(waits):.0f} ms (worst {max(waits):.0f})"
            for view in ("", "posts", "clusters", "export"):
                table = ".rows td, [data-testid=stDataFrame] canvas"
                shown = table if view else "[data-testid=stMetric]"
                taken = load(
                    page, f"{address}/{view}?dataset={name}", f"document.querySelector('{shown}')"
                )
                figures[f"Loading {view.title() or 'Overview'}"] = f"{taken / 1000:.1f} s"
            load(page, f"{address}/review?dataset={name}", "document.querySelector('.deck .item')")
            keys = np.random.default_rng(0).choice(list("12xs"), 200)
            waits = [
                wait(page, ".card.main", lambda k=k: page.keyboard.press(k), 0.2) for k in keys
            ]
            figures["Key press to next post, p95"] = f"{np.percentile(waits, 95):.0f} ms"
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0])
        figures["The server's peak memory"] = f"{peak / 1e6:.2f} GB"
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path, help="a workspace; its datasets are made once")
    parser.add_argument("--posts", type=int, nargs="+", default=[20_000, 1_000_000])
    chosen = parser.parse_args()
    os.environ.update(RELOOK_HOME=str(chosen.home), RELOOK_DATABASE_URL="")
    reviewers.save_preferences(open_workspace(), REVIEWER, reviewers.Preferences())
    table = {}
    for count in chosen.posts:
        table[f"{count:,} posts"] = measure(synthetic.scanned(count))
    show("The dashboard", pd.DataFrame(table).rename_axis("step"))
