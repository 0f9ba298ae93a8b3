"""Upload files, check how they will be read, then import and scan them."""

import streamlit as st

from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.services import Dataset, Kind, Run, datasets
from relook.core.services import jobs as job_services
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, import_form, jobs, reports, uploads
from relook.dashboard.components.text import plain


def show() -> None:
    st.header("Import", anchor=False)
    # All fields start afresh once an import has been started, and not before.
    form = actions.key("Import", whatever_dataset=True)
    files, upload_key = uploads.ask(
        "A table of posts and labels, or an export from Label Studio, Argilla, doccano, Prodigy "
        "or MTurk. Add all of a dataset's files at once.",
        form,
    )
    if not files:
        return _latest_import()

    name = _ask_dataset(form, uploads.suggested_name(files))
    options = import_form.options_for(files, upload_key, form, name) if name else None
    # Not in a callback, so that what was typed just before the click is in the options. But a
    # dataset that exists gets its own button, so nothing is added to it without a preview.
    key = f"{form}-{name * (name in session.dataset_names())}"
    pressed = st.button("Import and scan", key, type="primary", disabled=options is None)
    if pressed and options:
        actions.once(form, _start, files, name, options)
        st.rerun()


def _ask_dataset(form: str, suggested: str) -> str:
    """Returns nothing if the one that was chosen has gone."""
    every = {one.token: one.name for one in datasets.all_datasets(session.user())}
    state = st.session_state.setdefault(f"destination-{form}", {"token": "", "name": ""})
    titles = {"": "A new dataset"} | {token: f"Add to {name}" for token, name in every.items()}
    titles.setdefault(state["token"], "A dataset that has been deleted")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(titles) > 1:
            place, key = list(titles).index(state["token"]), f"into-{form}-{hash(str(titles))}"
            state["token"] = st.selectbox(
                "Import into", titles, place, titles.__getitem__, key, width=320
            )
        if state["token"]:
            return every.get(state["token"], "")
        # The file suggests a name until the user has typed one.
        fresh = _fresh_name(suggested, list(every.values()))
        key = f"name-{form}-{fresh}"
        name = st.text_input("Dataset name", state["name"] or fresh, key=key, width=320).strip()
        state["name"] = state["name"] if name == fresh and not state["name"] else name
        if name in every.values():
            st.caption("This dataset exists. The files will be added to it as a batch.")
        elif not name:
            st.caption("Give the dataset a name.")
    return name


def _start(user: User, files: list[File], name: str, options: Options) -> None:
    job_services.start(user, job_services.plan_import(user, files, name, options))


def _latest_import() -> None:
    user = session.user()
    if not (imports := job_services.of_kind(user, Kind.INTAKE)):
        return
    run = imports[-1]
    st.subheader(plain("Last import: " + ", ".join(run.settings["files"][:3])), anchor=False)
    jobs.progress(lambda: _runs_since(user, run))
    for dataset in datasets.all_datasets(user):
        if dataset.id == run.dataset_id and run.metrics:
            st.button(f"Open {plain(dataset.name)}", type="primary", on_click=_open, args=[dataset])
            reports.show(Report.from_dict(run.metrics["report"]))


def _runs_since(user: User, intake: Run) -> list[Run]:
    """Its own job's, and the scans and maps of its dataset that have taken their place."""
    later = [run for kind in (Kind.SCAN, Kind.MAP) for run in job_services.of_kind(user, kind)]
    later = [r for r in later if r.dataset_id == intake.dataset_id and r.job_id > intake.job_id]
    return job_services.of_job(user, intake.job_id) + sorted(later, key=lambda run: run.id)


def _open(dataset: Dataset) -> None:
    address.open_dataset(dataset)
    address.go("overview")


def _fresh_name(stem: str, taken: list[str]) -> str:
    """Adding to a dataset has to be asked for."""
    candidates = (stem if n == 1 else f"{stem} {n}" for n in range(1, len(taken) + 2))
    return next(name for name in candidates if name not in taken)
