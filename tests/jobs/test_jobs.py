"""Jobs in real processes."""

import signal

import psutil
import pytest
from support import plans
from support.data import first_posts
from support.processes import is_gone, job_processes, wait_until

import relook
from relook.core.store import datasets

pytestmark = pytest.mark.databases


@pytest.fixture(autouse=True)
def dataset(sample):
    relook.import_data(first_posts(sample, 25), "s")


def statuses():
    return relook.runs("s").status.tolist()


def job_process():
    wait_until(lambda: "running" in statuses())
    (process,) = job_processes()
    return process


def test_a_worker_skips_a_cancelled_job_reports_progress_and_cancels(spawn, tiny_model):
    relook.cancel(relook.scan("s", background=True))
    relook.scan("s", encoder=tiny_model, background=True)
    job = relook.train("s", encoder=tiny_model, epochs=100_000, background=True)
    assert statuses() == ["cancelled"] * 2 + ["queued"] * 4

    spawn("worker", fresh=False)
    wait_until(lambda: relook.runs("s").progress[4] > 0)
    training, process = relook.runs("s").iloc[4], job_process()
    assert training.stage.startswith("Training") and training.seconds_left > 0
    relook.cancel(job)
    wait_until(lambda: statuses() == ["cancelled"] * 2 + ["done"] * 2 + ["cancelled"] * 2)
    assert is_gone(process) and len(relook.scores("s")) == 25


@pytest.mark.slow
@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_worker_stops_its_job(spawn, stop):
    relook.scan("s", background=True)
    worker = spawn("worker")
    process = job_process()
    worker.send_signal(stop)
    assert worker.wait(30) == 0
    wait_until(lambda: is_gone(process) and statuses() == ["failed", "failed"], 10)


def test_a_job_whose_process_is_killed_fails_and_the_worker_goes_on(spawn, tmp_path, tiny_model):
    relook.run_experiment("x", "s", "ce", encoder=tiny_model, epochs=100_000, background=True)
    relook.scan("s", encoder=str(tmp_path / "nowhere"), background=True)
    spawn("worker", fresh=False)
    job_process().kill()
    wait_until(lambda: statuses() == ["failed"] * 3)
    errors = relook.runs("s").error
    assert "ended with code -9" in errors[0] and "Cannot find the model" in errors[1]


@pytest.mark.slow
@pytest.mark.databases("sqlite")
def test_a_worker_runs_one_job_on_each_gpu(spawn, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for _ in range(3):
        relook.scan("s", background=True)
    worker = psutil.Process(spawn("worker").pid)

    def cards():
        jobs = [job for job in worker.children() if "relook.jobs.execute" in job.cmdline()]
        return sorted(job.environ()["CUDA_VISIBLE_DEVICES"] for job in jobs)

    wait_until(lambda: statuses().count("running") == 2)
    assert cards() == ["GPU-a", "GPU-b"] and statuses()[4:] == ["queued"] * 2


def test_a_worker_finds_a_job_that_never_reached_the_queue(workspace, spawn):
    plans.plan_scan(datasets.find(workspace, "s"), encoder="/nowhere")
    spawn("worker", fresh=False)
    wait_until(lambda: "Cannot find the model" in relook.runs("s").error[0])


@pytest.mark.databases("sqlite")
def test_serve_ends_when_its_dashboard_dies(serve):
    server, _ = serve(fresh=True)
    psutil.Process(server.pid).children()[0].kill()
    assert server.wait(30) == 1
