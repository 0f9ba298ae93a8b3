"""A workspace of each released schema opens whole. Its JSON file holds what its release read."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import relook
from relook.core.store.workspace import SCHEMA_VERSION

FOLDER = Path(__file__).parents[2] / "workspaces"
TABLES = {
    "dataset": lambda: relook.export("old"),
    "votes": lambda: relook.export("old", "votes"),
    "history": lambda: relook.history("old"),
    "scores": lambda: relook.scores("old"),
    "errors": lambda: relook.queue("old", "errors", top=100),
    "clusters": lambda: relook.clusters("old"),
    "rounds": lambda: relook.list_rounds("old"),
    "experiment": lambda: relook.experiment("old").scores(),
}


def plain(table):
    return json.loads(table.to_json(orient="records", double_precision=4))


def test_the_present_schema_has_one():
    assert (FOLDER / f"{SCHEMA_VERSION}.zip").exists()


@pytest.mark.databases
@pytest.mark.parametrize("version", sorted(file.stem for file in FOLDER.glob("*.zip")))
def test_it_opens_whole_and_takes_more(version, workspace, tmp_path, monkeypatch):
    shutil.unpack_archive(FOLDER / f"{version}.zip", tmp_path / "old")
    if workspace.is_shared:
        relook.restore(tmp_path / "old")
    else:
        monkeypatch.setenv("RELOOK_HOME", str(tmp_path / "old"))
    for name, rows in json.loads((FOLDER / f"{version}.json").read_bytes()).items():
        assert plain(TABLES[name]()[list(rows[0])]) == rows, name
    assert relook.forecast("old").directions == []
    with pytest.raises(relook.RelookError, match="Scan it again"):
        relook.queue("old", "errors", top=5, label="hostile")
    relook.save_model("old", tmp_path / "model")
    assert (tmp_path / "model/model.safetensors").stat().st_size

    relook.import_data(pd.DataFrame({"id": ["new"], "text": ["A new post"]}), "old")
    relook.decide("old", "new", "relabel", label="harmless")
    assert relook.export("old").iloc[-1][["id", "label"]].tolist() == ["new", "harmless"]
