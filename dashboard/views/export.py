"""Downloads of the relabel queue and the corrected dataset."""

from functools import partial

import streamlit as st

from relook.core.choices import Export, Format
from relook.core.errors import counted
from relook.core.exporting import formats
from relook.core.review.current_labels import reviewed_posts, sent_posts
from relook.core.services import Dataset, exporting
from relook.core.services.users import User
from relook.dashboard import address, downloads, session
from relook.dashboard.components import choices, masking

SECTIONS = {
    Export.DATASET: (
        "Corrected dataset",
        "Every post with its current label, its votes, its implications and your own columns.",
    ),
    Export.RELABEL: (
        "Relabel queue",
        "The posts that reviewers sent back. A round on the Rounds page includes them, and "
        "keeps their old labels from the annotators.",
    ),
    Export.VOTES: (
        "All votes",
        "A row for each vote and each implication, in a form that imports again.",
    ),
    Export.DECISIONS: ("Decision log", "Who decided what and when, with what was undone."),
}
FORMATS = {
    "For training: the exact text": (Format.JSONL, Format.PARQUET),
    "For spreadsheets": (Format.XLSX,),
    "For other programs": (Format.CSV,),
}
PREVIEW_POSTS = 50
COUNTED_POSTS = 20_000  # in which guarded cells are counted, so that the page stays quick
# Blurring hides the words in any other column, the user's own among them.
READABLE = [
    *("id", "split", "label", "original_label", "majority_label", "status", "annotator"),
    *("reviewer", "action", "concern", "queue", "time", "undone", "sent_by", "changed_by", "votes"),
    "question",
]


def show() -> None:
    dataset = address.dataset().first
    current = session.current_labels(dataset)
    st.header("Export", anchor=False)
    if decided := session.summary(dataset)["decided"]:
        st.write("So far: " + ", ".join(f"{n:,} {status}" for status, n in decided.items()) + ".")
    what = choices.tabs("What", "what", {what: title for what, (title, _) in SECTIONS.items()})
    post_ids = current.posts.index
    if what in (Export.RELABEL, Export.DECISIONS):
        post_ids = (sent_posts if what == Export.RELABEL else reviewed_posts)(dataset)
    if what == Export.RELABEL and not len(post_ids):
        st.info("Choose *Send for relabelling* in Review, Posts or Map to add posts here.")
        return
    st.write(f"**{counted(len(post_ids), 'post')}.** {SECTIONS[what][1]}")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        for purpose, its_formats in FORMATS.items():
            with st.container(width="content", gap="xxsmall"):
                st.caption(purpose)
                _downloads(dataset, what, its_formats)
    notice = st.empty()
    if len(post_ids) > PREVIEW_POSTS:
        st.caption(f"A preview of the first {PREVIEW_POSTS} posts. A download has them all.")
    preview = exporting.table(session.user(), dataset, what, post_ids[:PREVIEW_POSTS])
    masking.table(preview, address.field_key("export"), READABLE, height="stretch")
    table = partial(exporting.table, session.user(), dataset, what, post_ids[:COUNTED_POSTS])
    state = what, dataset.view, current.revision
    if cells := session.cached(lambda: formats.guarded_cells(table()), "guarded", *state):
        within = f"In the first {COUNTED_POSTS:,} posts, " if len(post_ids) > COUNTED_POSTS else ""
        notice.caption(within + formats.guard_notice(cells))


def _downloads(dataset: Dataset, what: Export, among: tuple[Format, ...]) -> None:
    with st.container(horizontal=True, width="content"):
        for format in among:
            make = partial(_file, session.user(), dataset, what, format)
            downloads.button(format.upper(), f"{dataset.name}-{what}.{format}", make)


def _file(user: User, dataset: Dataset, what: Export, format: Format) -> bytes:
    return formats.as_file(exporting.table(user, dataset, what), format)
