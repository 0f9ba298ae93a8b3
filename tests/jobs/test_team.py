"""Several workers on one PostgreSQL."""

import json

import pandas as pd
import psutil
import pytest
import sqlalchemy as sa
from support import plans
from support.data import first_posts
from support.processes import is_gone, job_processes, refusal, wait_until

import relook
from relook.core.contrastive.trainer import Trainer
from relook.core.store import datasets, job_queue, runs
from relook.core.store.runs import Kind, Status
from relook.jobs import folds, supervisor
from relook.jobs.execute import execute

pytestmark = pytest.mark.databases("postgresql")


def settle(workspace):
    wait_until(lambda: all(r.status not in runs.UNFINISHED for r in runs.everything(workspace)))
    assert {run.error for run in runs.everything(workspace)} == {""}


@pytest.fixture
def dataset(workspace, sample, tiny_model, run_here):
    relook.import_data(first_posts(sample, 29), "s")
    run_here("s", encoder=tiny_model)
    return datasets.find(workspace, "s")


def when_folds_are_queued(monkeypatch, act):
    """Call `act` with their jobs' ids, before the training fits its first fold."""
    monkeypatch.setattr(folds.job_queue, "enqueue", lambda _, *job_ids, urgent: act(*job_ids))


def two_workers(spawn):
    return {spawn("worker", fresh=False).pid for _ in range(2)}


def statuses(workspace):
    return [run.status for run in runs.of_kind(workspace, Kind.FOLD)]


@pytest.mark.slow
def test_two_workers_share_a_trainings_folds(workspace, dataset, tiny_model, run_here, spawn):
    settings = {"encoder": tiny_model, "epochs": 40}  # time for the other worker to take a fold
    run_here("s", "sharedcon", **settings)
    alone = relook.scores("s")
    assert statuses(workspace) == ["cancelled"] * 2

    two_workers(spawn)
    relook.train("s", "sharedcon", background=True, **settings)
    settle(workspace)
    assert relook.runs("s").provenance.iloc[-2]["folds_by_others"] >= 1
    pd.testing.assert_frame_equal(relook.scores("s"), alone)
    wait_until(lambda: not job_processes())
    assert not list(workspace.files.glob("checkpoints/*")) and not list(
        workspace.home.rglob("*.db")
    )

    assert relook.runs("s").kind.tolist() == ["scan", "map", "train", "model", "train", "model"]
    assert relook.prune("s") == 2 and len(statuses(workspace)) == 2


@pytest.mark.parametrize("method", ["sharedcon", "impcon"])
def test_a_training_does_not_fit_again_what_its_folds_jobs_have(
    workspace, dataset, tiny_model, run_here, monkeypatch, method
):
    stretch, fits = Trainer.stretch, []

    def counted(trainer, progress):
        fits.append(trainer.size)
        return stretch(trainer, progress)

    def take_both(*job_ids):
        for job_id in job_ids:
            with runs.claiming(workspace, job_id):
                execute(workspace, job_id)
        assert len(fits) == 2

    monkeypatch.setattr(Trainer, "stretch", counted)
    when_folds_are_queued(monkeypatch, take_both)
    training, _ = run_here("s", method, encoder=tiny_model, epochs=1)
    assert training.provenance["folds_by_others"] == 2
    assert len(fits) == 4  # three folds and the final model


def test_a_worker_that_dies_or_has_another_device_costs_only_time(
    workspace, dataset, tiny_model, run_here, monkeypatch
):
    def spoil(dying, mismatched):
        with runs.claiming(workspace, dying):
            runs.update(workspace, dying, status=Status.RUNNING)
        with runs.claiming(workspace, mismatched), monkeypatch.context() as patch:
            patch.setattr("relook.jobs.pipelines.fold.use_torch", lambda _: "another")
            execute(workspace, mismatched)

    run_here("s", "ce", encoder=tiny_model, epochs=1)
    alone = relook.scores("s")
    when_folds_are_queued(monkeypatch, spoil)
    training, _ = run_here("s", "ce", encoder=tiny_model, epochs=1)
    died, refused = runs.folds(workspace, training.job_id)
    assert died.error == runs.INTERRUPTED and "another kind of device" in refused.error
    pd.testing.assert_frame_equal(relook.scores("s"), alone)
    assert set(relook.runs("s").status) == {"done"}


def test_cancelling_a_training_stops_its_folds(workspace, dataset, tiny_model, spawn):
    two_workers(spawn)
    job_id = relook.train("s", "ce", encoder=tiny_model, epochs=100_000, background=True)
    wait_until(lambda: statuses(workspace) == ["running", "queued"])
    assert len(job_processes()) == 2
    relook.cancel(job_id)
    settle(workspace)
    assert statuses(workspace) == ["cancelled"] * 2
    wait_until(lambda: not job_processes())


@pytest.mark.parametrize("then", ["clear up", "delete"])
def test_the_folds_of_a_killed_training_hold_nothing_up(
    workspace, dataset, tiny_model, monkeypatch, then
):
    def die(*_):
        raise SystemExit

    when_folds_are_queued(monkeypatch, die)
    job_id = plans.plan_training(dataset, "ce", encoder=tiny_model)
    with pytest.raises(SystemExit), runs.claiming(workspace, job_id):
        execute(workspace, job_id)
    assert statuses(workspace) == ["queued"] * 2
    supervisor.clear_up_abandoned(workspace) if then == "clear up" else relook.delete("s")
    assert not runs.unclaimed_jobs(workspace)


def test_folds_go_first_and_an_earlier_releases_messages_are_read(workspace):
    job_queue.enqueue(workspace, 1)
    with job_queue.connected(workspace) as waiting:
        waiting.storage.enqueue(json.dumps({"job_id": 2, "offer": "2-fold-0a.offer"}).encode())
        job_queue.enqueue(workspace, 3, urgent=True)
        assert [waiting.take() for _ in range(4)] == [3, 1, 2, None]


def test_two_workers_share_a_search_and_never_repeat_a_point(workspace, sample, tiny_model, spawn):
    relook.import_data(first_posts(sample, 120), "s")
    workers = two_workers(spawn)
    settings = {"encoder": tiny_model, "epochs": 6, "learning_rate": [1e-4, 1e-3]}
    relook.run_experiment("x", "s", "ce", search=2, background=True, **settings)
    settle(workspace)
    trials = relook.runs("s")
    assert {int(worker.rpartition(":")[2]) for worker in trials.worker} == workers
    assert sorted(own["suggested"]["learning_rate"] for own in trials.provenance) == [1e-4, 1e-3]


def test_a_worker_with_another_home_refuses_to_start(tmp_path):
    assert "not this database's" in refusal("worker", RELOOK_HOME=str(tmp_path / "elsewhere"))
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.slow
def test_a_worker_that_is_cut_off_drops_its_job_and_takes_the_next(workspace, sample, spawn):
    relook.import_data(first_posts(sample, 25), "s")
    relook.train("s", epochs=100_000, background=True)
    worker = psutil.Process(spawn("worker").pid)
    wait_until(lambda: "running" in set(relook.runs("s").status))
    (process,) = worker.children()
    with workspace.reading() as connection:
        others = "pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
        connection.execute(sa.text(f"SELECT pg_terminate_backend(pid) FROM {others}"))
    wait_until(lambda: is_gone(process) and set(relook.runs("s").status) == {"failed"}, 30)
    relook.scan("s", encoder="/nowhere", background=True)
    wait_until(lambda: "Cannot find the model" in relook.runs("s").error.iloc[-1], 30)
