"""Each fault gives one clear message, and loses nothing."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
import sqlalchemy as sa
from support import plans
from support.data import first_posts, shown
from support.processes import cli, is_gone, refusal, wait_until
from transformers import AutoModel

import relook
from relook.core.encoders.models import find_model
from relook.core.store import datasets, runs
from relook.core.store.workspace import open_workspace
from relook.jobs.execute import execute


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """The workspace moves to it. Yields a way to fill it up to some last bytes."""
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=30m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("without a tmpfs")
    monkeypatch.setenv("RELOOK_HOME", str(disk / "home"))

    def leave(free):
        (disk / "ballast").write_bytes(b"")
        (disk / "ballast").write_bytes(bytes(max(0, shutil.disk_usage(disk).free - free)))
        return disk

    yield leave
    subprocess.run(["umount", "--lazy", disk], check=True)


def failure_of(job_id):
    try:
        with runs.claiming(open_workspace(), job_id):
            execute(open_workspace(), job_id)
    except relook.RelookError as error:  # there was no room even to store it
        return str(error)
    return runs.of_job(open_workspace(), job_id)[-1].error


@pytest.mark.slow
def test_a_full_disk(small_disk, sample, tiny_model, tmp_path):
    relook.import_data(first_posts(sample, 25), "s")
    dataset = datasets.find(open_workspace(), "s")
    assert not failure_of(plans.plan_scan(dataset, encoder=tiny_model))
    relook.decide("s", "p0001", "contest")
    large = pd.DataFrame({"text": [f"post {n} " * 100 for n in range(8_000)], "label": "hostile"})
    large.to_csv(tmp_path / "large.csv", index=False)
    earlier = small_disk(10**6) / "out.csv"
    earlier.write_text("an earlier export")
    before, disk = shown("s"), small_disk(50_000)

    assert refusal("import", tmp_path / "large.csv", "--dataset", "s").startswith(
        "The disk is full"
    )
    training = plans.plan_training(dataset, "ce", encoder=tiny_model, epochs=1)
    assert failure_of(training).startswith("The disk is full")
    small_disk(0)
    assert "No space left" in refusal("export", "s", "--out", earlier)
    with pytest.raises(relook.RelookError, match=r"disk is full|No space left"):
        relook.backup(disk / "backup")
    assert earlier.read_text() == "an earlier export" and shown("s") == before
    assert {path.name for path in disk.iterdir()} == {"home", "ballast", "out.csv"}

    small_disk(10**9)
    # With no room even to claim the job, it is still waiting.
    first, *_ = runs.of_job(open_workspace(), training)
    is_waiting = (first.status, first.worker) == ("queued", "")
    assert not failure_of(training if is_waiting else plans.plan_again(open_workspace(), training))
    assert relook.import_data(tmp_path / "large.csv", "s").new_posts == 8_000


@pytest.mark.slow
def test_a_model_is_downloaded_once_and_then_needs_no_network(hub, sample, workspace, monkeypatch):
    relook.import_data(first_posts(sample, 25), "s")
    hub.be_the_hub(monkeypatch)

    def scan(*withheld):
        hub.withheld = withheld
        return failure_of(plans.plan_scan(datasets.find(workspace, "s"), encoder="tests/tiny"))

    assert "needs a connection to Hugging Face" in scan("config.json")
    assert scan("model.safetensors").startswith("Cannot load the model 'tests/tiny'")
    assert not scan()
    relook.import_data(first_posts(sample, 29), "s")
    hub.asked.clear()
    train = "train", "s", "--epochs", 1, "--encoder", "tests/tiny"
    assert cli(*train, **hub.variables).returncode == 0
    assert hub.asked == [] and relook.scores("s").predicted.notna().all()


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_gated_model_is_called_gated(hub, monkeypatch, file):
    hub.gated = (file,)
    hub.be_the_hub(monkeypatch)
    with pytest.raises(relook.RelookError, match=r"'tests/tiny' is gated.*hf auth login"):
        find_model("tests/tiny").load(AutoModel.from_pretrained)


def test_a_child_leaves_stdin_alone_and_dies_with_its_parent(workspace, tmp_path):
    """A pipe as stdin would hang it on Windows. The killed parent stays a zombie meanwhile."""
    (tmp_path / "idle.py").write_text(
        "import os, stat, time; from relook.jobs.processes import die_with_parent\n"
        "die_with_parent(); print(stat.S_ISFIFO(os.fstat(0).st_mode), flush=True); time.sleep(600)"
    )
    program = (
        "import time; from relook.jobs.processes import child\n"
        "from relook.core.store.workspace import open_workspace\n"
        "with child(w := open_workspace(), w.log_file('idle'), 'idle'): time.sleep(600)"
    )
    paths, log = os.pathsep.join([str(tmp_path), *sys.path]), workspace.log_file("idle")
    with psutil.Popen(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": paths}
    ) as up:
        try:
            assert wait_until(lambda: log.exists() and log.read_text().strip()) == "False"
            (idle,) = up.children()
        finally:
            up.kill()
        wait_until(lambda: is_gone(idle), 30)


def test_a_damaged_checkpoint_is_named_and_trained_again(workspace, scanned, tiny_model, run_here):
    settings = {"encoder": tiny_model, "epochs": 1}
    job_id = plans.plan_training(scanned, "ce", **settings)
    runs.update(workspace, job_id + 1, status="cancelled")  # so that the checkpoints stay
    execute(workspace, job_id)
    sound = relook.scores("s")
    flipped, cut, _ = workspace.files.glob("checkpoints/*/*.pt")
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = b"\x7f" * 400
    flipped.write_bytes(content)
    cut.write_bytes(cut.read_bytes()[:1000])

    training, model = run_here("s", "ce", **settings)
    assert "checkpoint was damaged" in training.notice and relook.scores("s").equals(sound)

    (workspace.model_folder(model.id) / "model.safetensors").write_bytes(b"half")
    relook.import_data(pd.DataFrame({"text": ["something quite new"]}), "s")
    assert failure_of(plans.plan_scan(scanned)).startswith("Cannot load the model")


def test_no_model_runs_code_of_its_own(workspace, sample, tiny_model, tmp_path):
    relook.import_data(first_posts(sample, 25), "s")
    dataset, ran = datasets.find(workspace, "s"), tmp_path / "ran"
    assert not failure_of(plans.plan_scan(dataset, encoder=tiny_model))
    by_config, by_modules = (Path(shutil.copytree(tiny_model, tmp_path / name)) for name in "ab")
    for folder in (by_config, by_modules):
        (folder / "own.py").write_text(f"open({str(ran)!r}, 'w')\nclass Own: ...")
    classes = dict.fromkeys(
        ["AutoConfig", "AutoModel", "AutoModelForSequenceClassification"], "own.Own"
    )
    (by_config / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}]
    (by_modules / "modules.json").write_text(json.dumps(modules))
    for job_id in (
        plans.plan_scan(dataset, encoder=str(by_config)),
        plans.plan_scan(dataset, encoder=str(by_modules)),
        plans.plan_training(dataset, "ce", encoder=str(by_config)),
    ):
        assert failure_of(job_id).startswith("Cannot load the model") and not ran.exists()


def test_a_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert refusal("demo", "--port", port).startswith(f"Port {port} is taken")
    assert relook.list_datasets().empty


@pytest.mark.databases
def test_a_database_from_a_newer_release(workspace, sample):
    relook.import_data(first_posts(sample, 25), "s")
    with workspace.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    assert refusal("delete", "s", "--yes").startswith("A newer Relook wrote")
    assert relook.info("s")["posts"] == 25
