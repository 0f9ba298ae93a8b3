"""After a dataset is deleted, no byte under the workspace holds its text."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import pandas as pd
import pytest
from support import plans
from support.processes import PROCESSES
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.store import backups, datasets, erasure, runs, scratch
from relook.core.store.runs import Kind, Status
from relook.jobs import trained
from relook.jobs.execute import execute

MARKER = "unmistakable"
POSTS = pd.DataFrame({"text": [f"{MARKER} words {n}" for n in range(20)], "label": ["x", "y"] * 10})
UPLOAD = File("more.csv", f"id,text\n1,{MARKER} more".encode())
BAD_UPLOAD = File("bad.csv", UPLOAD.content + b"\n1,another text")


@pytest.fixture(autouse=True)
def dataset(workspace):
    relook.import_data(POSTS, "d")
    relook.import_data(pd.DataFrame({"text": ["stays"], "label": ["x"]}), "other")
    return datasets.find(workspace, "d")


def holders(folder):
    """The files with the marker. Closing a database in this process would drop its locks."""
    return subprocess.run(["grep", "-rl", MARKER, folder], capture_output=True).stdout.split()


def assert_gone(workspace):
    assert holders(workspace.home) == [] and MARKER not in str(runs.everything(workspace))
    assert relook.list_datasets().name.tolist() == ["other"]
    assert relook.export("other").text.tolist() == ["stays"]


def test_a_scanned_dataset(workspace, tiny_model, run_here):
    run_here("d", encoder=tiny_model)
    assert holders(workspace.home)
    relook.delete("d")
    assert_gone(workspace)


@pytest.mark.databases
def test_queued_failed_and_stray_uploads(workspace):
    for name in ("d", "a first try"):
        execute(workspace, failed := plans.plan_import(workspace, [BAD_UPLOAD], name, Options()))
        assert MARKER in runs.of_job(workspace, failed)[0].error
    plans.plan_import(workspace, [UPLOAD], "d", Options())
    relook.rename("d", "renamed")
    plans.plan_import(workspace, [UPLOAD], "renamed", Options())
    workspace.upload_folder("killed").mkdir()
    (workspace.upload_folder("killed") / "0").write_bytes(UPLOAD.content)
    kept = plans.plan_import(workspace, [File("x.csv", b"text\nnew")], "other", Options())

    relook.delete("renamed")
    assert_gone(workspace)
    assert runs.unclaimed_jobs(workspace) == [kept]
    assert [file.read_text() for file in workspace.files.glob("uploads/*/0")] == ["text\nnew"]


def test_an_upload_follows_a_rename_and_outlasts_a_refused_deletion(workspace):
    upload = plans.plan_import(workspace, [UPLOAD], "d", Options())
    relook.rename("d", "renamed")
    relook.scan("renamed", background=True)
    with pytest.raises(relook.RelookError, match="has not finished"):
        relook.delete("renamed")
    for scan in runs.of_job(workspace, upload)[1:]:
        runs.update(workspace, scan.id, status=Status.CANCELLED)
    execute(workspace, upload)
    assert relook.list_datasets()[["name", "posts"]].values.tolist() == [
        ["other", 1],
        ["renamed", 21],
    ]


@pytest.mark.databases
def test_errors_logs_and_checkpoints_of_all_that_read_it(workspace, dataset):
    other = datasets.find(workspace, "other")

    def failed(owner, words, **settings):
        job_id = runs.create_job(workspace, owner.id, [(Kind.TRAIN, settings)])
        runs.stop(workspace, job_id, Status.FAILED, f"ValueError: {words}")
        offer = workspace.checkpoint_folder(owner.id, settings) / "fold.offer"
        logs = workspace.log_file(job_id), workspace.log_file(f"{job_id}-fold-1")
        for file in (offer, *logs):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(words)
        return offer, *logs

    failed(dataset, MARKER)
    failed(other, MARKER, borrow=[dataset.id])
    failed(other, MARKER, test_on=[[dataset.id, False]])
    unrelated = failed(other, "unrelated")
    for name in ("dashboard-8501", "predict"):
        workspace.log_file(name).write_text(MARKER)
    relook.delete("d")
    assert_gone(workspace)
    assert [file.read_text() for file in unrelated] == ["unrelated"] * 3
    assert relook.runs("other").error.iloc[-1] == "ValueError: unrelated"


def until_killed(environment, function, *arguments):
    """It dies with its copy of the posts on disk."""

    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    os.environ.update(environment)
    backups._copy_models = trained.child = die
    getattr(relook, function)(*arguments)


def kill(workspace, *call):
    process = PROCESSES.Process(target=until_killed, args=(workspace.environment, *call))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@pytest.mark.databases
def test_killed_restores_backups_and_predictions(workspace, tmp_path):
    relook.backup(tmp_path / "backup")
    for name in ("d", "other"):
        relook.delete(name)
    kill(workspace, "restore", tmp_path / "backup")
    assert holders(workspace.files)
    relook.import_data(POSTS, "d")
    relook.import_data(pd.DataFrame({"text": ["stays"]}), "other")
    relook.delete("d")
    assert_gone(workspace)

    relook.import_data(POSTS, "d")
    run_id = runs.create_job(workspace, datasets.find(workspace, "d").id, [(Kind.MODEL, {})])
    runs.update(workspace, run_id, status=Status.DONE)
    workspace.model_folder(run_id).mkdir(parents=True)
    (workspace.model_folder(run_id) / "config.json").write_text('{"id2label": {}}')
    kill(workspace, "predict", "d", POSTS)
    kill(workspace, "backup", tmp_path / "elsewhere/backup")
    assert holders(tmp_path / "elsewhere") and any(workspace.home.glob("*/posts.json"))
    with scratch.for_predicting(workspace) as (in_use, _):
        in_use.write_text("[]")
        relook.delete("d")
        assert in_use.exists()
    assert_gone(workspace)
    assert holders(tmp_path / "elsewhere") == [] and holders(tmp_path / "backup")


def test_a_reader_delays_the_erasure_only_while_it_reads(workspace, monkeypatch):
    monkeypatch.setattr(erasure, "PATIENCE_SECONDS", 0)
    with workspace.reading() as reader:
        assert reader.exec_driver_sql("SELECT count(*) FROM posts").scalar() == 21
        result = CliRunner().invoke(app, ["delete", "d", "--yes"])
        assert result.exit_code == 0 and "not yet erased" in result.stderr
    assert_gone(workspace)
    assert not workspace.is_erasing


def test_scraps_of_rows_that_were_removed_earlier(workspace):
    with closing(sqlite3.connect(workspace.database_file)) as connection:
        connection.executescript(
            f"""PRAGMA secure_delete = OFF;
            INSERT INTO reviewers VALUES ('first', '{MARKER}'), ('second', '{{}}');
            DELETE FROM reviewers WHERE name = 'first'"""
        )
    relook.delete("d")
    assert_gone(workspace)
