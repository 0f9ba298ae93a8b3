"""The dashboard in Chromium, served by `relook serve` with its worker."""

import json
import re
import signal

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import (
    arrive,
    choose,
    click_mark,
    decide,
    download,
    enter,
    on_show,
    press,
    saved,
    settle,
    visit,
)
from support.data import first_posts, publish_map
from support.processes import answers, free_port, wait_until

import relook


def exported(page, format):
    return download(page, lambda: press(page, format)).path()


def test_the_whole_loop(page, serve, sample, tiny_model, run_here):
    relook.import_data(first_posts(sample, 400), "s")
    server, port = serve()
    arrive(page, port)
    press(page, "Scan")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.goto("about:blank")
    wait_until(lambda: set(relook.runs("s").status) == {"done"}, seconds=500)

    page.goto(f"http://127.0.0.1:{port}")
    press(page, "Review")
    expect(page.locator(".reason")).to_contain_text("the model expects")
    expect(page.locator(".card:not(.main)")).to_have_count(6)
    page.keyboard.press("n")
    expect(page.get_by_placeholder("Note")).to_be_focused()
    page.keyboard.type("- checked twice\n")
    other = page.locator("button[data-action=relabel]").get_attribute("data-key")
    relabelled, sent, kept, skipped, undone = (decide(page, key) for key in [other, *"sk x"])
    page.keyboard.press("u")
    expect(on_show(page)).to_have_text(undone)
    expect(page.get_by_text(re.compile(r"^3 of \d+ flags settled"))).to_be_visible()
    expect(page.locator(".directions")).to_contain_text(re.compile(r"1 of [12] confirmed"))

    page.get_by_text("Likely disagreement").click()
    expect(page.get_by_text("Would a panel of annotators split?")).to_be_visible()
    contested = decide(page, "x")
    visit(page, "Overview")
    expect(page.get_by_text(re.compile(r"\d+ of \d+ flags settled")).first).to_be_visible()
    page.locator(".st-key-review-implications button").click()
    page.get_by_placeholder("A better implication").fill("They are unwelcome")
    rewritten, dropped = decide(page, "Enter"), decide(page, "d")
    saved(page)

    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0 and not answers(port)
    run_here("s")
    run_here("s", "sharedcon", encoder=tiny_model, epochs=1)
    _, port = serve()

    page.goto(f"http://127.0.0.1:{port}/map")
    expect(page.locator(".map .anchor").first).to_be_visible()
    where = "document.querySelector('.map')?.chart?.view.join()"
    before = page.wait_for_function(where).json_value()
    choose(page, "Space", "Trained with SharedCon")
    page.wait_for_function(f"before => ({where} ?? before) != before", arg=before)

    visit(page, "Export")
    expect(page.locator(".download")).to_contain_text(["JSONL", "XLSX", "CSV"])
    cells = pd.read_csv(exported(page, "CSV"), dtype=str, keep_default_na=False).stack()
    guarded = cells.str.match("'+[-=+@]").sum()
    expect(page.get_by_text(f"an apostrophe before {guarded} cell")).to_be_visible()
    lines = exported(page, "JSONL").read_text().splitlines()
    page.get_by_text("Relabel queue").click()
    expect(page.get_by_text("that reviewers sent back")).to_be_visible()
    assert pd.read_csv(exported(page, "CSV")).text.str.lstrip("'").tolist() == [sent]
    posts = {post["text"]: post for post in map(json.loads, lines)}
    assert posts[relabelled]["label"] != posts[relabelled]["original_label"]
    assert posts[relabelled]["note"] == "- checked twice"
    assert {text: post["status"] for text, post in posts.items() if post["status"]} == {
        relabelled: "relabelled",
        sent: "sent",
        kept: "kept",
        contested: "contested",
    }
    assert skipped in posts and posts[dropped]["implications"] == []
    assert posts[rewritten]["implications"] == ["They are unwelcome"]


def test_users_text_stays_text_and_nothing_leaves_the_machine(page, serve, tiny_model, run_here):
    _, port = serve()
    trap = f"![x](/trap) <img src=/trap> [y](/trap) http://127.0.0.1:{port}/trap :smile:"
    rows = [(f"{trap} {i}", f"{trap} {i % 2}", *[trap] * 4) for i in range(20)]
    columns = ["text", "label", "annotator", "implication", "context", trap]
    relook.import_data(pd.DataFrame(rows, columns=columns), trap)
    run_here(trap, encoder=tiny_model)
    publish_map(trap)
    key = relook.scores(trap).id[0]
    relook.decide(trap, key, "keep", note=trap, reviewer=trap)
    for cluster in relook.clusters(trap).cluster:
        relook.name_cluster(trap, cluster, "<a href=/trap>x</a> ![x](/trap) <img src=/trap>")

    def check(sign):
        expect(page.get_by_text(sign).first).to_be_visible()
        settle(page)
        assert page.locator('img[src*="/trap"], a[*|href$="/trap"]').count() == 0

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    arrive(page, port, name=trap)
    signs = {"Overview": "Signals", "Export": "So far", "Clusters": "Nearest of another label"}
    for name, sign in (
        signs | {"Posts": "20 posts in all", "Map": "Save picture", "Topics": "Add a rule"}
    ).items():
        visit(page, name)
        check(sign)
    visit(page, "Map")
    choose(page, "Colour by", f"Colour: Your column: {trap}")
    click_mark(page, page.locator(".map .anchor").first)
    check("Nearest of another label")
    press(page, "Decide all")
    check("Label as")
    page.goto(f"http://127.0.0.1:{port}/post?id={key}")
    check("History")
    expect(on_show(page)).to_contain_text(trap)
    expect(page.get_by_role("button", name="Keep “![x](/trap) <img src=/trap>")).to_be_visible()
    ours = (f"http://127.0.0.1:{port}/", "blob:", "data:")
    assert [url for url in requests if url.endswith("/trap") or not url.startswith(ours)] == []


@pytest.mark.slow
def test_the_demo_loads_the_sample_and_starts_its_jobs(page, spawn):
    port = free_port()
    spawn("demo", "--port", port, "--no-browser")
    wait_until(lambda: answers(port))
    arrive(page, port)
    expect(page.get_by_text("Then: Map, SharedCon training, SharedCon map")).to_be_visible()
    assert relook.info("sample")["posts"] >= 1000
    press(page, "Cancel")
    expect(page.get_by_text("cancelled")).to_be_visible()


@pytest.mark.slow
def test_uploading_correcting_importing_renaming_and_deleting(
    page, serve, sample, tmp_path, workspace
):
    posts = first_posts(sample, 25)
    posts.rename(columns={"text": "utterance", "label": "verdict"}).to_excel(
        tmp_path / "batch.xlsx", index=False
    )
    _, port = serve()
    enter(page, port)
    page.locator("input[type=file]").set_input_files(tmp_path / "batch.xlsx")
    expect(page.get_by_text("column in the Text field")).to_be_visible()
    expect(page.get_by_role("button", name="Import and scan")).to_be_disabled()
    choose(page, "Text", "utterance")
    expect(page.get_by_text("column in the Text field")).to_have_count(0)
    choose(page, "Label", "verdict")
    page.keyboard.press("Escape")  # its list stays open for further questions
    expect(page.get_by_text("rows gave 25 posts")).to_be_visible()
    page.get_by_role("textbox", name="hostile").fill("hateful")
    page.keyboard.press("Enter")
    expect(page.get_by_text("for “hateful”")).to_be_visible()
    press(page, "Import and scan")
    expect(page.get_by_text("Last import")).to_be_visible()
    page.reload()

    expect(page.get_by_text(f"{len(posts)} rows gave 25 posts")).to_be_visible()
    wait_until(lambda: relook.runs("batch").status.tolist() == ["done"] * 3)
    assert set(relook.info("batch")["labels"]) == {"harmless", "hateful"}
    wait_until(lambda: not list((workspace.files / "uploads").iterdir()))
    press(page, "Open batch")
    expect(page.get_by_text("Likely disagreement").first).to_be_visible()

    visit(page, "Import")
    (tmp_path / "more.csv").write_text("id,label\np0001,harmless")
    page.locator("input[type=file]").set_input_files(tmp_path / "more.csv")
    page.get_by_role("textbox", name="Dataset name").fill("batch")
    page.keyboard.press("Enter")
    expect(page.get_by_text("but names nobody")).to_be_visible()
    page.get_by_text("Add the labels as unnamed votes", exact=True).click()
    expect(page.get_by_text("1 new vote")).to_be_visible()

    visit(page, "Datasets")
    page.get_by_role("textbox", name="New name").fill("second")
    press(page, "Rename")
    expect(page.get_by_role("heading", name="second")).to_be_visible()
    page.get_by_role("textbox", name="to confirm").fill("second")
    press(page, "Delete")
    expect(page.get_by_role("heading", name="Import", exact=True)).to_be_visible()
    assert relook.list_datasets().empty


@pytest.mark.slow
def test_starting_an_experiment_and_reading_its_results(
    page, serve, sample, tiny_model, trials, hub
):
    trap = "![x](/trap) <a href=/trap>"
    posts = first_posts(sample, 120).replace({"label": {"hostile": trap}})
    relook.import_data(posts.assign(text=posts.text + trap), trap)
    trials(trap, "sharedcon", clusters=[2, 4], learning_rate=[1e-8, 0.1])
    _, port = serve(**hub.variables)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    enter(page, port, "experiments")

    page.get_by_text("New trials").click()
    for field, value in {"Name": "x", "Encoder": tiny_model, "Epochs": "none"}.items():
        page.get_by_role("textbox", name=field, exact=True).fill(value)
    page.get_by_role("combobox", name="Methods").press("Backspace")
    page.keyboard.press("Escape")
    press(page, "Start")
    expect(page.get_by_text("is not a Hugging Face name")).to_be_visible()
    page.get_by_role("textbox", name="Encoder", exact=True).fill("tests/tiny")
    press(page, "Start")
    expect(page.get_by_text("The epochs must be a whole number")).to_be_visible()
    page.get_by_role("textbox", name="Epochs").fill("1")
    press(page, "Start")
    expect(page.get_by_text("Cross-entropy trial")).to_be_visible()
    expect(page.locator(".ytick", has_text=re.compile(r"^ce\b"))).to_be_visible(timeout=90_000)

    for section, sign in [
        ("Classes", "Guess"),
        ("Across datasets", "Trained on"),
        ("Settings", "Each point is the best"),
        ("Curves", "Training loss"),
        ("Compare", "Only the first is right"),
        ("Trials", "best model on dev is kept"),
    ]:
        page.get_by_text(section, exact=True).click()
        expect(page.get_by_text(sign).first).to_be_visible()
        assert page.locator('img[src*="/trap"], a[*|href$="/trap"]').count() == 0
    assert not [url for url in requests if url.endswith("/trap")]
    press(page, "Delete this experiment")
    press(page, "Delete its trials")
    wait_until(lambda: relook.list_experiments().empty)
