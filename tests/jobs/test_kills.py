"""SIGKILL at every stage of importing, scanning, training and publishing."""

import signal
from pathlib import Path

import psutil
import pytest
from support import plans
from support.data import built_once, first_posts, shown
from support.killing import execute_until_killed
from support.processes import PROCESSES, is_gone, wait_until

import relook
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.store import datasets, runs
from relook.core.store import tables as t
from relook.core.store.job_queue import enqueue
from relook.jobs import supervisor


@pytest.fixture
def dataset(workspace, sample, tiny_model, run_here):
    def scan():
        relook.import_data(first_posts(sample, 28), "s")
        run_here("s", encoder=tiny_model)

    built_once(workspace, scan)
    relook.decide("s", "p0001", "contest")
    return datasets.find(workspace, "s")


def upload(workspace, rows):
    return plans.plan_import(
        workspace, [File("a.csv", rows.to_csv(index=False).encode())], "s", Options()
    )


def published(dataset):
    return datasets.revision(dataset), len(runs.finished(dataset, *runs.SCORING, runs.Kind.MAP))


def try_once(workspace, job_id, reached):
    # The databases differ only where a job writes.
    wanted = ": (stored|wrote|Saving)" if workspace.is_shared else ""
    arguments = workspace.environment, job_id, reached, wanted
    (process := PROCESSES.Process(target=execute_until_killed, args=arguments)).start()
    process.join()
    return process


def killed_at_every_point(dataset, plan, tmp_path):
    """Start a job again and again, until it has no new point to die at. Returns the points."""
    workspace, reached = dataset.workspace, tmp_path / "reached"
    reached.write_text("")
    job_id = plan()
    state, before = published(dataset), shown("s")
    while True:
        process = try_once(workspace, job_id, reached)
        if not process.exitcode:
            assert {run.status for run in runs.of_job(workspace, job_id)} == {"done"}
            return reached.read_text().splitlines()
        assert process.exitcode == -signal.SIGKILL
        wait_until(lambda j=job_id: runs.of_job(workspace, j)[-1].error == runs.INTERRUPTED, 5)
        assert not {run.status for run in runs.everything(workspace)} & set(runs.UNFINISHED)
        now = published(dataset), shown("s")
        assert now[1] == before or now[0] != state
        state, before = now
        first = runs.of_job(workspace, job_id)[0]
        again = first.kind == "intake" and first.status != "done"
        job_id = plan() if again else plans.plan_again(workspace, job_id)


@pytest.mark.slow
@pytest.mark.databases
def test_importing_and_scanning(dataset, sample, tiny_model, run_here, tmp_path):
    workspace, more = dataset.workspace, first_posts(sample, 29)
    points = killed_at_every_point(dataset, lambda: upload(workspace, more), tmp_path)
    assert {"intake: stored votes", "intake: Saving", "scan: wrote predictions"} < set(points)
    assert "map: wrote coordinates" in points
    assert workspace.is_shared or {"scan: Embedding posts", "scan: Ranking"} < set(points)

    relook.import_data(first_posts(sample, 28), "calm")
    run_here("calm", encoder=tiny_model)
    relook.decide("calm", "p0001", "contest")
    relook.import_data(more, "calm")
    run_here("calm")
    assert shown("s")[:3] == shown("calm")[:3] and relook.info("s") == relook.info("calm")

    supervisor.clear_up_abandoned(workspace)
    with workspace.reading() as connection:
        owners = set(connection.scalars(t.run_frames.select()))
    assert owners <= {run.id for run in runs.everything(workspace) if run.status == "done"}


@pytest.mark.databases
def test_a_half_written_index_is_made_again(dataset, sample, tmp_path):
    relook.import_data(more := first_posts(sample, 29), "s")
    (reached := tmp_path / "reached").write_text("scan: Loading")
    try_once(dataset.workspace, plans.plan_scan(dataset), reached)
    assert reached.read_text().endswith("scan: wrote voters")
    assert relook.info("s")["votes"] == (more.label != "").sum()
    assert more.id.iloc[-1] in relook.search("s", more.text.iloc[-1]).id.tolist()


@pytest.mark.slow
def test_training(dataset, tiny_model, run_here, tmp_path):
    def plan():
        return plans.plan_training(dataset, "sharedcon", encoder=tiny_model, epochs=2)

    points = killed_at_every_point(dataset, plan, tmp_path)
    assert {"train: halfway", "train: wrote predictions", "model: halfway"} < set(points)
    assert "model: wrote coordinates" in points
    after_kills = relook.scores("s")
    run_here("s", "sharedcon", encoder=tiny_model, epochs=2)
    assert relook.scores("s").equals(after_kills)


@pytest.mark.parametrize(
    ("database_url", "point"),
    [
        ("sqlite", "intake: stored votes"),
        pytest.param("postgresql", "intake: stored votes", marks=pytest.mark.slow),
        pytest.param("sqlite", "train: halfway", marks=pytest.mark.slow),
    ],
    indirect=["database_url"],
)
def test_a_killed_worker_leaves_no_process_and_the_next_clears_up(
    dataset, sample, tiny_model, spawn, tmp_path, point
):
    workspace, before = dataset.workspace, shown("s")
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif 'relook.jobs.execute' in sys.orig_argv:\n"
        f"    from support import killing; killing.kill_the_worker_at({point!r})"
    )
    job_id = {
        "intake": lambda: upload(workspace, first_posts(sample, 29)),
        "train": lambda: plans.plan_training(dataset, "ce", encoder=tiny_model),
    }[point.partition(":")[0]]()
    enqueue(workspace, job_id)
    worker = spawn("worker", PYTHONPATH=f"{tmp_path}:{Path(__file__).parents[1]}")
    assert worker.wait(120) == -signal.SIGKILL
    pid = int((workspace.home / "hanging").read_text())
    wait_until(lambda: all(is_gone(p) for p in psutil.process_iter() if p.pid == pid), 10)
    assert {run.error for run in runs.of_job(workspace, job_id)} == {runs.INTERRUPTED}
    assert shown("s") == before

    spawn("worker", fresh=False)
    wait_until(lambda: not runs.abandoned_jobs(workspace))
    wait_until(lambda: not list(workspace.files.glob("uploads/*")))
