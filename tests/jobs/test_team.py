"""Several workers on one PostgreSQL."""

import pandas as pd
import psutil
import pytest
import sqlalchemy as sa
from support.data import first_posts
from support.processes import is_gone, refusal, wait_until

import relook
from relook.core.store import runs

pytestmark = pytest.mark.databases("postgresql")


def settle(workspace):
    wait_until(lambda: all(r.status not in runs.UNFINISHED for r in runs.everything(workspace)))
    assert {run.error for run in runs.everything(workspace)} == {""}


def test_two_workers_share_a_trainings_folds(workspace, sample, tiny_model, run_here, spawn):
    relook.import_data(first_posts(sample, 29), "s")
    run_here("s", encoder=tiny_model)
    settings = {"encoder": tiny_model, "epochs": 30}
    run_here("s", "sharedcon", **settings)
    alone = relook.scores("s")

    workers = [psutil.Process(spawn("worker").pid) for _ in range(2)]
    relook.train("s", "sharedcon", background=True, **settings)
    settle(workspace)
    assert relook.runs("s").provenance.iloc[-2]["folds_by_others"] >= 1
    pd.testing.assert_frame_equal(relook.scores("s"), alone)
    wait_until(lambda: not any(worker.children() for worker in workers))
    assert not list(workspace.files.glob("checkpoints/*")) and not list(
        workspace.home.rglob("*.db")
    )


def test_two_workers_share_a_search_and_never_repeat_a_point(workspace, sample, tiny_model, spawn):
    relook.import_data(first_posts(sample, 120), "s")
    workers = {spawn("worker").pid for _ in range(2)}
    settings = {"encoder": tiny_model, "epochs": 1, "learning_rate": [1e-4, 1e-3]}
    relook.run_experiment("x", "s", "ce", search=2, background=True, **settings)
    settle(workspace)
    trials = relook.runs("s")
    assert {int(worker.rpartition(":")[2]) for worker in trials.worker} == workers
    assert sorted(own["suggested"]["learning_rate"] for own in trials.provenance) == [1e-4, 1e-3]


def test_a_worker_with_another_home_refuses_to_start(tmp_path):
    assert "not this database's" in refusal("worker", RELOOK_HOME=str(tmp_path / "elsewhere"))
    assert not (tmp_path / "elsewhere").exists()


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
