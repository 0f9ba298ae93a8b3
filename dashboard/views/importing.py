"""Upload files, check how they will be read, then import and scan them."""

from pathlib import PurePosixPath

import streamlit as st

from relook.core.importing.files import ENDINGS, File
from relook.core.importing.report import Report
from relook.core.services import Kind, datasets
from relook.core.services import jobs as job_services
from relook.dashboard import navigation, session
from relook.dashboard.components import import_form, jobs, reports
from relook.dashboard.components.text import plain


def show() -> None:
    user = session.user()
    st.header("Import", anchor=False)
    uploads = st.file_uploader(
        "A table of posts and labels, or an export from Label Studio, Argilla, doccano, Prodigy "
        "or MTurk. Add all of a dataset's files at once.",
        type=list(ENDINGS),
        accept_multiple_files=True,
        key=f"uploads-{st.session_state.get('imports_started', 0)}",
    )
    if not uploads:
        return _latest_import()

    files = [File(upload.name, upload.getvalue()) for upload in uploads]
    upload_key = "-".join(upload.file_id for upload in uploads)
    names = session.dataset_names()
    name = st.text_input("Dataset name", _fresh_name(files[0].name, names), width=320).strip()
    if name in names:
        st.caption(
            "This dataset exists. The files will be added to it as a batch, which can be undone."
        )
    options = import_form.options_for(files, upload_key, name)
    if st.button("Import and scan", type="primary", disabled=options is None) and options:
        job_services.start(user, job_services.plan_import(user, files, name, options))
        # A new key empties the uploader.
        st.session_state.imports_started = st.session_state.get("imports_started", 0) + 1
        st.rerun()


def _latest_import() -> None:
    if not (imports := job_services.of_kind(session.user(), Kind.INTAKE)):
        return
    run = imports[-1]
    st.subheader(plain("Last import: " + ", ".join(run.settings["files"][:3])), anchor=False)
    jobs.progress(lambda: job_services.of_job(session.user(), run.job_id))
    for dataset in datasets.all_datasets(session.user()):
        if dataset.id == run.dataset_id and run.metrics:
            destination = "overview", {"dataset": dataset.name}
            st.button(
                f"Open {plain(dataset.name)}",
                type="primary",
                on_click=navigation.go,
                args=destination,
            )
            reports.show(Report.from_dict(run.metrics["report"]))


def _fresh_name(file_name: str, taken: list[str]) -> str:
    """Adding to a dataset has to be asked for."""
    stem = PurePosixPath(file_name.removesuffix(".gz")).stem[:80]
    candidates = (stem if n == 1 else f"{stem} {n}" for n in range(1, len(taken) + 2))
    return next(name for name in candidates if name not in taken)
