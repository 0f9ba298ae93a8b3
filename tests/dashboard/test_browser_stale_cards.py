"""A card that others have overtaken."""

from playwright.sync_api import expect
from support.browser import deafen, enter, saved
from support.schemes import BROKEN

import relook


def test_keep_leaves_an_answer_that_somebody_else_has_changed(scheme, serve, page):
    enter(page, serve(None, "--no-worker")[1], f"post?dataset=q&id={BROKEN}")
    expect(page.get_by_text("also settles 1 flag")).to_be_visible()
    deafen(page)
    # The sidebar is at its longest here, with the Question field.
    expect(page.get_by_test_id("stSidebar").get_by_text("lead")).to_be_in_viewport(ratio=1)
    relook.decide("q", BROKEN, "relabel", label=[], question="kinds", reviewer="bo")
    page.keyboard.press("k")
    expect(page.locator(".entry", has_text="lead").first).to_be_visible()
    saved(page)
    assert relook.export("q").set_index("id").kinds[BROKEN] == []
    assert relook.history("q").query("reviewer == 'lead'").question.tolist() == ["rude"]
