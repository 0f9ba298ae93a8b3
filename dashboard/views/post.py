"""One post with its history, at an address that can be shared."""

from relook.core.errors import RelookError
from relook.core.review.queues import as_items
from relook.core.services import browsing, reviewing
from relook.dashboard import address, changes, session
from relook.dashboard.components import choices, deck

GONE = "This post has gone, as its import was undone."
LABEL = "label"


def show() -> None:
    user, dataset, key = session.user(), address.dataset(), address.one("id")
    if not key:
        raise RelookError("This address names no post. Open one from Posts, Map or Review.")
    (post_id,) = browsing.post_ids(user, dataset, [key])
    items, subject = as_items([post_id]), LABEL
    if len(written := reviewing.implications(user, dataset, post_id)):
        titles = {number: f"Implication {n}" for n, number in enumerate(written.index, 1)}
        gone = "This post has no such implication any more."
        subject = choices.tabs("Decide on", "implication", {LABEL: "Its label"} | titles, gone=gone)
    if subject != LABEL:
        items = items.assign(implication_id=subject)
    # Its history and its conflicts are kept up to date, as others decide.
    changes.watch(lambda: reviewing.history(user, dataset, key).to_csv())
    only = deck.Deck(items, part=f"{key} {subject}", when_empty=GONE, post_id=post_id)
    deck.show(dataset, "", lambda: only)
