"""A card with two concerns stays on the screen until both are settled."""

from playwright.sync_api import expect
from support.browser import enter, on_show, saved
from support.leaks import TEXTS, import_leaks, listed

import relook


def test_a_card_stays_until_its_leak_is_accepted(
    page, serve, sample, tiny_model, run_here, workspace
):
    import_leaks(sample)
    run_here("d", encoder=tiny_model)
    relook.decide("d", ["both source", "third source", "third clash"], "contest", reviewer="bob")
    relook.decide("d", "third clash", "accept", reviewer="bob")
    first, second, last = relook.queue("d", "duplicates").id
    assert last == "leak"
    enter(page, serve()[1], "review?queue=Clashing+duplicates")
    accept, hint = page.get_by_role("button", name="Accept the leak"), page.locator(".hint")
    expect(hint).to_have_text("Its label needs a decision too.")

    page.keyboard.press("a")
    expect(accept).to_have_count(0)
    expect(on_show(page)).to_have_text(TEXTS[first])
    expect(page.locator(".entry")).to_contain_text("accepted the leak")
    page.keyboard.press("u")
    expect(accept).to_be_visible()
    saved(page)

    with workspace.writing():  # so the browser has to keep count by itself
        for key in "kaak":
            page.keyboard.press(key)
        expect(on_show(page)).to_have_text(TEXTS[last])
    saved(page)
    assert listed() == {last}

    note = page.locator("[name=note]")
    with workspace.writing():  # so the card's update arrives while a note is being typed
        page.keyboard.press("x")
        expect(page.get_by_role("button", name="Undo: contested")).to_be_visible()
        note.fill("known")
    saved(page)
    expect(note).to_be_focused()
    expect(hint).to_have_text("Only the leak is open.")
    assert listed() == {last}
    accept.click()
    expect(page.get_by_text("No flags are open here")).to_be_visible()
    log = relook.history("d").query("reviewer == 'lead' and undone == ''")
    assert log.note.iloc[-1] == "known"
    assert log.groupby("id").action.agg(" ".join).to_dict() == {
        first: "keep accept",
        second: "accept keep",
        last: "contest accept",
    }
