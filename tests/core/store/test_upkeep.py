"""Backups, restoring and pruning."""

import threading

import pandas as pd
import pytest
from support.data import first_posts, postgresql_database, shown
from support.processes import cli, refusal

import relook
from relook.core.store import datasets, runs

pytestmark = pytest.mark.databases


@pytest.fixture
def trained(workspace, sample, tiny_model, run_here, tmp_path):
    relook.import_data(first_posts(sample, 29), "s")
    run_here("s", encoder=tiny_model)
    run_here("s", "ce", encoder=tiny_model, epochs=1)
    relook.decide("s", "p0001", "send", note="a note")
    relook.plan_round("s", 10, out=tmp_path / "round.csv")
    return datasets.find(workspace, "s")


def weights(folder):
    relook.save_model("s", folder)
    return (folder / "model.safetensors").read_bytes()


def test_a_backup_made_in_use_restores_to_either_database(trained, tmp_path, monkeypatch):
    relook.import_data(pd.DataFrame({"id": ["p"], "text": ["busy"], "label": ["ok"]}), "busy")
    relook.scan("s", background=True)
    acknowledged, done = [], threading.Event()

    def review():
        while not done.wait(0.01):
            relook.decide("busy", "p", "contest", note=str(len(acknowledged)))
            acknowledged.append(str(len(acknowledged)))

    (reviewer := threading.Thread(target=review)).start()
    before, model, rounds = shown("s"), weights(tmp_path / "model"), relook.list_rounds("s")
    earlier, result = len(acknowledged), cli("backup", tmp_path / "backup")
    done.set()
    reviewer.join()
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0

    def check(name, url):
        monkeypatch.setenv("RELOOK_HOME", str(tmp_path / name))
        monkeypatch.setenv("RELOOK_DATABASE_URL", url)
        if name != "backup":
            relook.restore(tmp_path / "backup")
        assert shown("s") == before and weights(tmp_path / f"{name}-model") == model
        assert relook.list_rounds("s").equals(rounds)
        assert set(relook.runs("s").status) == {"done", "cancelled"}
        notes = relook.history("busy").note.tolist()
        assert len(notes) >= earlier and notes == acknowledged[: len(notes)]
        relook.import_data(pd.DataFrame({"id": ["q"], "text": ["later"], "label": ["ok"]}), "busy")
        relook.decide("busy", "q", "contest")
        assert relook.history("busy").id.iloc[-1] == "q"

    check("restored", "")
    if trained.workspace.is_shared:
        with postgresql_database() as url:
            check("moved", url)
    check("backup", "")


def test_neither_replaces_anything(workspace, sample, tmp_path):
    relook.import_data(first_posts(sample, 5), "s")
    (interrupted := tmp_path / f"unfinished-backup-{workspace.token}").mkdir()
    (interrupted / "relook.db").write_text("half")
    relook.backup(backup := tmp_path / "backup")
    assert not interrupted.exists()
    with pytest.raises(relook.RelookError, match="Name a new folder"):
        relook.backup(backup)
    assert "never replaces" in refusal("restore", backup)
    relook.delete("s")
    with pytest.raises(relook.RelookError, match="is no backup"):
        relook.restore(tmp_path)
    content = (backup / "relook.db").read_bytes()
    (backup / "relook.db").write_bytes(content[: len(content) // 2])
    with pytest.raises(relook.RelookError, match="malformed"):
        relook.restore(backup)
    (backup / "relook.db").write_bytes(b"")
    with pytest.raises(relook.RelookError, match="is no backup"):
        relook.restore(backup)
    assert relook.list_datasets().empty


def test_pruning_changes_nothing_that_anyone_sees(trained, tiny_model, run_here):
    workspace, old_model = trained.workspace, runs.latest(trained, runs.Kind.MODEL)
    run_here("s", "ce", encoder=tiny_model, epochs=2)
    relook.cancel(relook.scan("s", background=True))
    run_here("s")
    relook.scan("s", background=True)
    before = shown("s")
    assert relook.prune(keep=2) == 2 and relook.prune("s") == 4 and relook.prune() == 0
    left = relook.runs("s")
    assert left.kind.tolist() == ["train", "model", "scan", "map", "scan", "map"]
    assert shown("s") == before and len(relook.history("s")) == 1
    assert [*workspace.model_folder(old_model.id).parent.iterdir()] == [
        workspace.model_folder(left.id[1])
    ]
    assert "ce" in run_here("s")[0].metrics["macro_f1"]
