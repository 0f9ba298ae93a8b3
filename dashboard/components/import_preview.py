"""What importing would do, with the questions that it raises."""

from dataclasses import replace

import streamlit as st

from relook.core.choices import UnnamedVotes
from relook.core.importing.opening import Opened
from relook.core.importing.options import Options
from relook.core.importing.refusals import UnclearQuestion, UnclearTallies
from relook.core.importing.report import Report
from relook.core.services import datasets, importing
from relook.dashboard import session
from relook.dashboard.components import import_questions, masking, reports
from relook.dashboard.components.text import plain

PREVIEW_ROWS = 25_000  # of each file for a new dataset, so that the page stays quick
UNNAMED_VOTES = {
    UnnamedVotes.ADD: "Add them, as further voters",
    UnnamedVotes.REPLACE: "Replace the stored votes",
}


def confirmed(
    opened: list[Opened], key: str, form: str, name: str, options: Options
) -> Options | None:
    """Draw the preview. Returns the options with the user's answers, once nothing is left open.

    `key` stands for these files, and `form` for this import, whichever files it ends up with.
    """
    user = session.user()
    known = [one for one in datasets.all_datasets(user) if one.name == name]
    state = [(one.token, datasets.revision(user, one)) for one in known]
    # What a file does to stored votes cannot be told from a part of it.
    is_partial = not known and any(len(one.table.cells) > PREVIEW_ROWS for one in opened)
    rows = [one.head(PREVIEW_ROWS) for one in opened] if is_partial else opened

    def report_for(options: Options) -> Report:
        return _report(rows, options, name, key, repr(options), state)

    if known:
        options = replace(options, question=import_questions.ask_question(known[0], key))
    try:
        report = report_for(options)
    except UnclearTallies as error:
        st.warning(plain(error.cause))
        mode = st.radio(
            "Unnamed votes", UNNAMED_VOTES, None, UNNAMED_VOTES.get, f"{key}-{name}-tallies"
        )
        if not mode:
            return None
        report = report_for(options := replace(options, unnamed_votes=mode))
    stored = [question.name for one in known for question in one.questions]
    names = [x for title, one in report.questions.items() for x in (title, *one["labels"])]
    # Another choice of columns gives other labels, and so asks anew.
    if masking.hides_names(names, f"labels-{key}-{options.columns}"):
        return None
    options = import_questions.ask_labels_and_kinds(report, options, stored, form)
    report = report_for(options)

    start = f"Preview of the first {PREVIEW_ROWS:,} rows of each file" if is_partial else "Preview"
    reports.show(report, start, opened)
    if isinstance(report.refusal, UnclearQuestion):
        raise report.refusal
    if report.refusal:
        st.warning(plain(f"{report.refusal.cause} Rename it above, or allow it."))
        if not st.checkbox("Allow new labels", key=f"{key}-allow-{report.new_labels}"):
            return None
    return replace(options, new_labels=bool(report.refusal))


@st.cache_resource(max_entries=8, ttl=1800, show_spinner="Working out what would change")
def _report(_opened: list[Opened], _options: Options, name: str, *state: object) -> Report:
    return importing.preview(session.user(), _opened, name, _options)
