"""Jobs in real processes."""

import signal
import time

import psutil
import pytest
from conftest import first_posts, wait_until

import relook
from relook.core.store import runs


@pytest.fixture(autouse=True)
def dataset(sample):
    relook.import_data(first_posts(sample, 25), "s")


def statuses():
    return relook.runs("s").status.tolist()


def job_process(worker):
    wait_until(lambda: "running" in statuses())
    (process,) = psutil.Process(worker.pid).children()
    return process


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_worker_skips_a_cancelled_job_reports_progress_and_cancels(spawn, tiny_model):
    relook.cancel(relook.scan("s", background=True))
    relook.scan("s", encoder=tiny_model, background=True)
    job = relook.train("s", encoder=tiny_model, epochs=100_000, background=True)
    assert statuses() == ["cancelled"] * 2 + ["queued"] * 4

    worker = spawn("worker")
    wait_until(lambda: relook.runs("s").progress[4] > 0)
    training, process = relook.runs("s").iloc[4], job_process(worker)
    assert training.stage.startswith("Training") and training.seconds_left > 0
    relook.cancel(job)
    wait_until(lambda: statuses() == ["cancelled"] * 2 + ["done"] * 2 + ["cancelled"] * 2)
    assert is_gone(process) and len(relook.scores("s")) == 25


def test_stopping_the_worker_stops_its_job(spawn):
    relook.scan("s", background=True)
    worker = spawn("worker")
    process = job_process(worker)
    worker.send_signal(signal.SIGINT)
    assert worker.wait(30) == 0
    assert is_gone(process) and statuses() == ["failed", "failed"]


def test_a_killed_worker_leaves_no_process_and_nothing_running(spawn, monkeypatch):
    relook.scan("s", background=True)
    worker = spawn("worker")
    process = job_process(worker)
    worker.kill()
    wait_until(lambda: is_gone(process))
    later = time.time() + runs.SILENCE_SECONDS + 1
    monkeypatch.setattr(runs.time, "time", lambda: later)
    assert set(relook.runs("s").error) == {runs.INTERRUPTED}
    with pytest.raises(relook.RelookError, match="no finished scan"):
        relook.scores("s")


def test_a_missing_model_fails_with_its_name(tmp_path):
    with pytest.raises(relook.RelookError, match=r"Cannot find the model .*nowhere"):
        relook.scan("s", encoder=str(tmp_path / "nowhere"))
    assert statuses() == ["failed", "failed"]
