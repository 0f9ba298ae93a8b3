"""A full scan in the background, as a lead and a reviewer meet it."""

import pytest
from playwright.sync_api import expect
from support.browser import enter, on_show, press, saved, visit

import relook
from relook.core.store import runs
from relook.core.store.runs import Kind, Status
from relook.jobs.execute import execute


@pytest.mark.slow
def test_it_leaves_the_card_and_the_buttons_alone(page, serve, scanned, tiny_model):
    workspace, (_, port) = scanned.workspace, serve(None, "--no-worker")

    def begin(**settings):
        settings |= {"encoder": tiny_model, "follows": runs.scoring_run(scanned).id}
        return runs.create_job(workspace, scanned.id, [(Kind.SCAN, settings)])

    enter(page, port, "review?queue=Likely+disagreement")
    expect(on_show(page)).to_be_visible()
    card, text = page.locator(".stage").inner_html(), on_show(page).inner_text().strip()
    # Another seed gives other queues, as larger models would.
    execute(workspace, begin(depth="quick", seed=1))
    flags = relook.queue("s", "disagreement").text.str.strip()
    expect(page.get_by_text(f"0 of {len(flags)} flags settled")).to_be_visible()
    assert page.locator(".stage").inner_html() == card
    page.keyboard.press("x")
    saved(page)
    assert relook.history("s").merge(relook.scores("s"), on="id").text_y.item().strip() == text

    job_id = begin(depth="full", seed=0)
    visit(page, "Overview")
    expect(page.get_by_text("gives way to any job")).to_be_visible()
    runs.stop(workspace, job_id, Status.FAILED, "Cannot find the model.")
    expect(page.get_by_text("was left out")).to_be_visible()
    expect(page.get_by_text("failed")).to_have_count(0)
    begin(depth="full", seed=0)
    expect(page.get_by_text("gives way to any job")).to_be_visible()
    press(page, "Scan again")
    expect(page.get_by_text("Then: Map")).to_be_visible()
    assert relook.runs("s").settings.iloc[-2]["then_full"]
