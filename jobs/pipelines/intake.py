"""Importing the files that the dashboard has put aside for this job."""

from dataclasses import asdict

from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.services.importing import import_sources
from relook.core.services.users import User
from relook.core.store import runs
from relook.jobs.context import RunContext


def run(context: RunContext) -> None:
    workspace, job_id, settings = context.workspace, context.run.job_id, context.settings
    folder = workspace.upload_folder(settings["upload"])
    files = [File(name, (folder / str(n)).read_bytes()) for n, name in enumerate(settings["files"])]
    options = Options(**settings["options"])
    # A dataset that was renamed while the upload waited has adopted it.
    name = context.dataset.name if context.run.dataset_id else settings["dataset"]
    user = User(workspace, settings.get("author", ""))
    dataset, report = import_sources(user, files, name, options, context.stage, indexed=True)
    runs.attach(dataset, job_id)
    context.publish({"report": asdict(report)})
