"""An action happens once, to the thing that was on screen."""

import re

import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect
from support.browser import (
    at,
    button,
    choose,
    deafen,
    enter,
    on_show,
    press,
    saved,
    settle,
    tick,
    twice,
    visit,
)
from support.data import first_posts
from support.processes import wait_until

import relook
from relook.core.store import datasets, runs
from relook.core.store.workspace import open_workspace


def jobs(name="s"):
    return relook.runs(name).groupby("job_id").status.first().tolist()


@pytest.mark.slow
def test_bulk_decisions_ticks_and_rounds(page, serve, scanned):
    enter(page, serve(None, "--no-worker")[1], "posts")
    first = tick(page, 0)
    page.get_by_role("button", name="Page 2").click()
    expect(page.get_by_text("101 to 200 of 300")).to_be_visible()
    expect(page.locator(".rows tbody :checked")).to_have_count(0)
    second = tick(page, 3)
    expect(page.get_by_role("button", name="2 ticked")).to_be_visible()
    visit(page, "Overview")
    visit(page, "Posts")
    page.wait_for_url("**/*page=2*")
    page.reload()
    expect(page.locator(".rows tbody :checked")).to_have_count(1)
    expect(page.get_by_text("101 to 200 of 300")).to_be_visible()

    press(page, "Decide ticked")
    page.get_by_text("Keep each label").click()
    other = {"hostile": "harmless"}.get(relook.scores("s").set_index("id").label[first], "hostile")
    relook.decide("s", first, "relabel", label=other, reviewer="bo")
    press(page, "Apply to 2 posts")
    expect(page.get_by_text("has changed meanwhile")).to_be_visible()
    relook.undo("s", "bo")
    page.get_by_text("Send for relabelling").click()

    twice(page, "Apply to 2 posts")
    expect(page.get_by_role("button", name="Undo: sent, 2 posts")).to_be_visible()
    expect(page.get_by_role("button", name="Apply to")).to_have_count(0)
    assert sorted(relook.history("s").id[1:]) == sorted([first, second])

    press(page, "Decide all")
    page.get_by_text("Mark as contested").click()
    twice(page, "Apply to 300 posts")
    twice(page, "Undo: contested, 300 posts")
    expect(page.get_by_role("button", name="Undo: sent, 2 posts")).to_be_visible()
    settle(page)
    assert relook.info("s")["decided"] == {"sent": 2} and len(relook.history("s")) == 303

    # Decisions from elsewhere: one's own show in the list, and anybody's on Overview.
    flagged = relook.queue("s", "errors").id
    relook.decide("s", flagged[0], "contest", reviewer="lead")
    expect(page.get_by_role("button", name="Undo: contested")).to_be_visible()
    relook.undo("s", "lead")
    visit(page, "Overview")
    expect(page.get_by_text(f"review {len(flagged)} flags in Likely wrong")).to_be_visible()
    relook.decide("s", flagged[0], "keep", reviewer="bo")
    expect(page.get_by_text(f"review {len(flagged) - 1} flags in Likely wrong")).to_be_visible()
    relook.undo("s", "bo")

    visit(page, "Rounds")
    expect(page.get_by_text("500 votes on")).to_be_visible()
    page.get_by_role("spinbutton", name="Budget").fill("0")
    press(page, "Start this round")
    expect(page.get_by_text("The budget must be a whole number").first).to_be_visible()
    page.get_by_role("spinbutton", name="Budget").fill("90")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile(r"^(8\d|90) votes on"))).to_be_visible()
    page.get_by_role("spinbutton", name="Budget").fill("120")
    twice(page, "Start this round")
    expect(page.get_by_role("button", name="round-1.csv")).to_be_visible()
    assert relook.list_rounds("s").votes_wanted.tolist() == [120]


@pytest.mark.slow
def test_jobs_and_experiments_start_and_go_once(page, serve, sample):
    relook.import_data(first_posts(sample, 60), "s")
    enter(page, serve(None, "--no-worker")[1])
    stale = page.context.new_page()
    stale.goto(page.url)
    expect(stale.get_by_role("button", name="Scan")).to_be_visible()
    deafen(stale)

    twice(page, "Scan")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    press(stale, "Scan")
    expect(stale.get_by_text("under way already")).to_be_visible()
    stale.close()
    twice(page, "Cancel")
    twice(page, "Resume")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    assert jobs() == ["cancelled", "queued"]
    press(page, "Cancel")

    visit(page, "Experiments")
    for name in ("first", "second"):
        page.get_by_role("textbox", name="Name", exact=True).fill(name)
        twice(page, "Start")
        twice(page, "Cancel all")
        expect(page.get_by_text("2 trials did not finish")).to_be_visible()
        if name == "first":
            page.get_by_text("New trials").click()
    assert jobs() == ["cancelled"] * 6
    page.reload()
    assert at(page)["experiment"] == "second"
    press(page, "Delete this experiment")
    expect(page.get_by_role("dialog")).to_contain_text("second")
    twice(page, "Delete its trials")
    expect(page.get_by_role("combobox", name="Experiment")).to_have_value("first")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert relook.list_experiments().name.tolist() == ["first"]


CLICK_THEN_LEAVE = """async (button, pause) => {
  button.click();
  await new Promise((done) => setTimeout(done, pause));
  document.querySelector("[data-testid=stSidebarNavLink][href*=datasets]").click();
}"""


@pytest.mark.slow
def test_another_page_opens_though_an_action_is_just_redrawing_this_one(page, serve, sample):
    relook.import_data(first_posts(sample, 60), "s")
    enter(page, serve(None, "--no-worker")[1])
    lost = 0
    for pause in range(20, 140, 20):
        if "queued" not in jobs():
            press(page, "Resume" if jobs() else "Scan")
        button(page, "Cancel").evaluate(CLICK_THEN_LEAVE, pause)
        try:
            page.wait_for_url("**/datasets*", timeout=10_000)
        except Timeout:
            lost += 1
        visit(page, "Overview")
        settle(page)
    assert lost <= 1  # Streamlit itself leaves a gap of an instant between two runs


@pytest.mark.slow
def test_the_keys_on_a_posts_page_and_a_note_typed_ahead(page, serve, scanned, workspace):
    keys = relook.queue("s", "disagreement").id.tolist()
    other, own = keys[-2:]
    relook.decide("s", [own, other], "send", reviewer="lead")
    relook.decide("s", other, "contest", reviewer="lead")
    port = serve(None, "--no-worker")[1]
    enter(page, port, f"post?id={own}")
    expect(page.get_by_role("button", name="Undo: sent")).to_be_enabled()
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    page.keyboard.press("u")
    saved(page)
    standing = relook.history("s").query("undone == ''")
    assert standing[["id", "action"]].values.tolist() == [[other, "send"], [other, "contest"]]

    note = "six unkind uses, 1 or 2"  # nearly every letter is also a key
    for address in (f"post?id={own}", "review?queue=Likely+disagreement"):
        page.goto(f"http://127.0.0.1:{port}/{address}")
        expect(on_show(page)).to_be_visible()
        before = len(relook.history("s"))
        with workspace.writing():  # so that nothing comes back from the server meanwhile
            page.keyboard.type(f"xn{note}!")
            page.keyboard.press("Backspace")
            page.keyboard.type("\ns")
        wait_until(lambda: len(relook.history("s")) >= before + 2)  # noqa: B023
        saved(page)
        log = relook.history("s")[before:]
        assert log[["action", "note"]].values.tolist() == [["contest", ""], ["send", note]]

    # Space skips, though the link that led here still has the focus.
    visit(page, "Posts")
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Review").press("Enter")
    shown = on_show(page).text_content()
    page.keyboard.press("Space")
    expect(on_show(page)).not_to_have_text(shown)


@pytest.mark.slow
def test_importing_keeps_what_was_chosen_and_starts_once(page, serve, save):
    relook.import_data(pd.DataFrame({"text": ["one", "two"], "label": ["x", "y"]}), "old")
    enter(page, serve(None, "--no-worker")[1], "import")
    rows = "".join(f"{n},post {n},reply {n},{n % 2}\n" for n in range(40))
    empty = "".join(f"lost-{n},,,1\n" for n in range(40))
    uploader, name = page.locator("input[type=file]"), page.get_by_label("Dataset name")
    uploader.set_input_files(save("wrong.csv", "id,text,other,label\n" + rows))
    expect(name).to_have_value("wrong")
    name.fill("mine")
    page.get_by_role("textbox", name="1", exact=True).fill("hate")
    page.keyboard.press("Enter")
    expect(page.get_by_text("20 for “hate”")).to_be_visible()
    choose(page, "Context", "other")
    expect(page.get_by_text("context = other")).to_be_visible()
    expect(page.get_by_text("20 for “hate”")).to_be_visible()

    page.get_by_test_id("stFileUploader").get_by_label("Remove").click()
    expect(name).to_have_count(0)
    uploader.set_input_files(save("right.csv", "id,text,other,label\n" + rows + empty))
    expect(page.get_by_text("20 for “hate”")).to_be_visible()
    expect(name).to_have_value("mine")
    page.get_by_text("40 rows: ").click()
    left_out = page.get_by_test_id("stExpander").get_by_role("grid", include_hidden=True)
    expect(left_out).to_have_attribute("aria-rowcount", "41")
    expect(left_out).to_contain_text("lost-0")

    choose(page, "Import into", "Add to old")
    expect(page.get_by_text("Allow new labels", exact=True)).to_be_visible()
    choose(page, "Import into", "A new dataset")
    expect(page.get_by_text("Allow new labels", exact=True)).to_have_count(0)
    settle(page)
    name.fill("typed last")
    twice(page, "Import and scan")
    expect(page.get_by_text("Last import")).to_be_visible()
    (intake,) = runs.of_kind(open_workspace(), runs.Kind.INTAKE)
    assert intake.settings["dataset"] == "typed last"
    assert intake.settings["options"]["mapping"] == {"1": "hate"}

    # As if it had been cancelled after the import itself.
    dataset = datasets.find(open_workspace(), "old")
    runs.attach(dataset, intake.job_id)
    runs.update(dataset.workspace, intake.id, status=runs.Status.DONE)
    press(page, "Cancel")
    twice(page, "Resume")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_text("cancelled")).to_have_count(0)
    assert jobs("old") == ["done", "queued"]
