"""Nothing that Relook writes replaces an imported file or a part of a workspace."""

import multiprocessing
import os
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core import files
from relook.core.importing.files import File
from relook.core.store import tables
from relook.core.store.workspace import open_workspace

POSTS = "id,text,label\n1,one,ok\n2,two,hate\n"
OLD_WORKSPACE = Path(__file__).parents[2] / "workspaces/0001.zip"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text(POSTS)
    relook.import_data("posts.csv", "d")


def run(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def export(out):
    assert run("export", "d", "--format", "csv", "--out", out).exit_code == 0
    assert "original_label" in Path(out).read_text()


def refused(cause, path, *command):
    def state():
        found = Path(path).exists() and Path(path).stat()
        return found and (found.st_ino, found.st_size)

    before = state()
    with pytest.raises(relook.RelookError, match=f"{cause}.*Choose another path"):
        run(*command or ("export", "d", "--format", "csv", "--out"), path)
    assert state() == before


@pytest.mark.databases
def test_an_imported_file_is_known_by_any_name(tmp_path):
    Path("link.csv").symlink_to("posts.csv")
    Path("hard.csv").hardlink_to("posts.csv")
    for path in ("posts.csv", tmp_path / "home/../posts.csv", "link.csv", "hard.csv"):
        refused("imported into 'd'", path)
    assert Path("posts.csv").read_text() == POSTS

    for name, ending in {"other.csv": "3,three,ok", "again.csv": "3,three,ok\n"}.items():
        Path(name).write_text(POSTS + ending)
        relook.import_data(name, "other")
        refused("imported into 'other'", name)
    Path("other.csv").write_text("edited since")
    refused("imported into 'other'", "other.csv")
    Path("uploaded.csv").write_text(POSTS + "4,four,ok")
    relook.import_data(File("x.csv", Path("uploaded.csv").read_bytes()), "uploaded")
    refused("imported into 'uploaded'", "uploaded.csv")


@pytest.mark.databases
def test_exports_are_written_again_even_where_a_source_once_was():
    export("out.csv")
    relook.import_data(shutil.copy("out.csv", "copy.csv"), "copy")
    export("out.csv")
    Path("posts.csv").rename("moved.csv")
    for path in ("posts.csv", "posts.csv", "home/out.csv", "home/out.csv"):
        export(path)
    refused("imported into 'd'", "moved.csv")


def test_an_import_that_recorded_no_path_is_known_by_its_name_and_age(workspace):
    with workspace.writing() as connection:
        connection.execute(tables.batches.update(), {"sources": None})
    refused("imported into 'd'", "posts.csv")
    Path("clean").mkdir()
    export("clean/posts.csv")
    export("clean/posts.csv")


@pytest.mark.parametrize("elsewhere", [False, True])
def test_no_part_of_a_workspace_or_a_backup_is_written(elsewhere, tmp_path, monkeypatch):
    database = tmp_path / ("data.csv" if elsewhere else "home/relook.db")
    if elsewhere:
        monkeypatch.setenv("RELOOK_DATABASE_URL", f"sqlite:///{database}")
        relook.import_data("posts.csv", "d")
    workspace = open_workspace()
    relook.backup("backup")
    Path("link.csv").symlink_to(database)
    Path("hard.csv").hardlink_to(database)
    Path("lone.csv").write_bytes(Path("backup/relook.db").read_bytes())
    ours = [f"{database}{ending}" for ending in ("", "-wal", "-shm", "-journal")]
    ours += [workspace.files / "queue.db", workspace.log_file(1), "link.csv", "hard.csv"]
    for path in (*ours, "backup/relook.db", "backup/relook.db-wal", "lone.csv"):
        refused("belongs to a workspace", path)
    assert relook.info("d")["posts"] == 2


def test_every_command_that_writes_refuses(tmp_path, monkeypatch):
    shutil.unpack_archive(OLD_WORKSPACE, tmp_path / "old")  # it has a model and an experiment
    monkeypatch.setenv("RELOOK_HOME", str(tmp_path / "old"))
    relook.import_data("posts.csv", "d")
    sent = relook.plan_round("old", 10, out="round.csv").items.key
    answers = pd.DataFrame({"post_id": sent, "annotator": "ann", "label": "hostile"})
    for name, rows in {
        "all.csv": answers,
        "same.csv": answers[::-1],
        "few.csv": answers[:1],
    }.items():
        rows.to_csv(name, index=False)
        relook.round_answers("old", name)
        refused("imported into 'old'", name)

    inside = open_workspace().files / "models/new"
    for command in (
        *("scores old", "queue old errors", "clusters old", "history old", "search old the"),
        *("annotators old", "experiment show old", "experiment list", "predict old round.csv"),
        *("round plan old --budget 10", "round write old", "round report old"),
    ):
        refused("imported into 'd'", "posts.csv", *command.split(), "--out")
    refused("this command reads", tmp_path / "round.csv", "predict", "old", "round.csv", "--out")
    for command in ("backup", "save-model old", "round write old --out"):
        refused("belongs to a workspace", inside, *command.split())
    assert len(relook.list_rounds("old")) == 2


def write_until_killed(path):
    with files.replacing(path) as output:
        output.write(b"half")
        output.flush()
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("nameless", [True, False])
def test_a_killed_export_leaves_no_hidden_copy(nameless, tmp_path, monkeypatch):
    (folder := tmp_path / "exports").mkdir()
    if not nameless:
        monkeypatch.setattr(files, "_nameless_file", lambda _: None)
    elif not files._nameless_file(folder):
        pytest.skip("without O_TMPFILE")
    export(out := folder / "[out].csv")
    out.chmod(0o640)
    earlier = out.read_bytes()
    (
        killed := multiprocessing.get_context("fork").Process(target=write_until_killed, args=[out])
    ).start()
    killed.join()
    assert (killed.exitcode, out.read_bytes()) == (-signal.SIGKILL, earlier)
    left = [file.name[:-8] for file in folder.iterdir() if file != out]
    assert left == ([] if nameless else ["[out].csv.unfinished-"])
    export(out)
    assert [*folder.iterdir()] == [out] and out.stat().st_mode & 0o777 == 0o640
