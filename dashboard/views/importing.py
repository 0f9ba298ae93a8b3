"""Upload files, check how they will be read, then import and scan them."""

from pathlib import PurePosixPath

import streamlit as st

from relook.core.importing.files import ENDINGS, File
from relook.core.importing.report import Report
from relook.core.store import datasets, runs
from relook.core.store.job_queue import enqueue
from relook.core.store.workspace import Workspace, open_workspace
from relook.dashboard import navigation
from relook.dashboard.components import import_form, jobs, reports
from relook.dashboard.components.text import plain
from relook.jobs import plans


def show() -> None:
    workspace = open_workspace()
    st.header("Import", anchor=False)
    uploads = st.file_uploader(
        "A table of posts and labels, or an export from Label Studio, Argilla, doccano, Prodigy "
        "or MTurk. Add all of a dataset's files at once.",
        type=list(ENDINGS),
        accept_multiple_files=True,
        key=f"uploads-{st.session_state.get('imports_started', 0)}",
    )
    if not uploads:
        return _latest_import(workspace)

    files = [File(upload.name, upload.getvalue()) for upload in uploads]
    upload_key = "-".join(upload.file_id for upload in uploads)
    names = [dataset.name for dataset in datasets.all_datasets(workspace)]
    name = st.text_input("Dataset name", _fresh_name(files[0].name, names), width=320).strip()
    if name in names:
        st.caption("This dataset exists. New posts and votes will be added to it.")
    options = import_form.options_for(workspace, files, upload_key, name)
    if st.button("Import and scan", type="primary", disabled=options is None) and options:
        enqueue(workspace, plans.plan_import(workspace, files, name, options))
        # A new key empties the uploader.
        st.session_state.imports_started = st.session_state.get("imports_started", 0) + 1
        st.rerun()


def _latest_import(workspace: Workspace) -> None:
    if not (imports := runs.of_kind(workspace, runs.Kind.INTAKE)):
        return
    run = imports[-1]
    st.subheader(plain("Last import: " + ", ".join(run.settings["files"][:3])), anchor=False)
    jobs.progress(workspace, lambda: runs.of_job(workspace, run.job_id))
    for dataset in datasets.all_datasets(workspace):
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
