"""What is cleared away after a scan without being asked, and what stays."""

import pandas as pd
import pytest
import sqlalchemy as sa
from support.data import first_posts, shown

import relook
from relook.core.store import datasets, results, runs, superseded
from relook.core.store import tables as t
from relook.core.store.runs import Kind, Status


@pytest.fixture
def dataset(workspace):
    add_batch(0)
    return datasets.find(workspace, "d")


def add_batch(number):
    relook.import_data(pd.DataFrame({"text": [f"post {number}"], "label": "ok"}), "d")


def publish(dataset, kind=Kind.SCAN, signals=("words",), question=None, **settings):
    """A job of one run, with as much as the clearing reads."""
    workspace = dataset.workspace
    run_id = runs.create_job(workspace, dataset.id, [(kind, settings)])
    about = {
        "revision": datasets.revision(dataset),
        "questions": [question or dataset.question.key],
    }
    began = runs.of_job(workspace, run_id)[0].created_at
    runs.update(workspace, run_id, provenance=about, started_at=began)
    named = pd.DataFrame({"name": signals, "labels": [["ok"]] * len(signals)})
    results.publish(workspace, run_id, {}, signals=named)
    superseded.clear(dataset, run_id)
    return run_id


def kept(workspace):
    with workspace.reading() as connection:
        return set(connection.scalars(sa.select(t.run_frames.c.run_id)))


@pytest.mark.databases
def test_the_run_before_the_last_stays_for_its_readers(dataset, monkeypatch):
    monkeypatch.setattr(superseded, "LISTED", 2)
    scans = [publish(dataset) for _ in range(6)]
    assert kept(dataset.workspace) == set(scans[-2:])
    assert [run.id for run in runs.finished(dataset, Kind.SCAN)] == scans[-2:]
    listed = relook.runs("d")
    assert listed.id.tolist() == scans[-4:] and set(listed.status) == {"done"}


def test_each_signal_question_and_model_keeps_its_last_run(dataset):
    old_training = publish(dataset, Kind.TRAIN, ["words", "ce"], method="ce")
    staying = [
        publish(dataset, Kind.MODEL, method="ce"),
        publish(dataset, Kind.TRIAL),
        publish(dataset, Kind.MAP),
        publish(dataset, depth="full"),
        publish(dataset, question="of another kind"),
        publish(dataset, Kind.TRAIN, ["words", "sharedcon"], method="sharedcon"),
        publish(dataset, Kind.TRAIN, ["words", "ce"], method="ce"),
        publish(dataset, Kind.MODEL, method="ce"),
        publish(dataset, signals=["words", "ce"]),  # which scored new posts with the model
    ]
    scan, *rankings = [publish(dataset), *(publish(dataset, Kind.RANK) for _ in range(3))]
    assert kept(dataset.workspace) == {*staying, scan, *rankings[1:]}
    assert runs.of_job(dataset.workspace, old_training)[0].is_cleared


def test_undoing_and_redoing_bring_back_the_last_scans(dataset):
    scans = [publish(dataset)]
    for number in range(1, 6):
        add_batch(number)
        scans += [publish(dataset)]
    last = [publish(dataset) for _ in range(3)]
    assert kept(dataset.workspace) == {*scans[3:5], *last[1:]}
    for number in (6, 5):
        assert "back to an earlier scan" in relook.undo_batch("d", number)
        assert runs.scoring_run(dataset).id == scans[number - 2]
    assert "until the dataset is scanned again" in relook.undo_batch("d", 4)
    publish(dataset, Kind.MAP)
    for number, scan in {4: scans[3], 5: scans[4], 6: last[-1]}.items():
        relook.redo_batch("d", number)
        assert runs.scoring_run(dataset).id == scan and scan in kept(dataset.workspace)


def test_a_running_job_keeps_what_it_began_with(dataset):
    workspace, first = dataset.workspace, publish(dataset)
    job_id = runs.create_job(workspace, dataset.id, [(Kind.TRAIN, {})])
    began = runs.of_job(workspace, job_id)[0].created_at
    runs.update(workspace, job_id, status=Status.RUNNING, started_at=began)
    later = [publish(dataset) for _ in range(3)]
    assert kept(workspace) == {first, *later}
    runs.stop(workspace, job_id, Status.CANCELLED)
    assert {publish(dataset), later[-1]} == kept(workspace)


def test_the_next_job_ends_a_clearing_that_was_killed(dataset):
    first, second = publish(dataset), publish(dataset)
    runs.mark_cleared(dataset.workspace, runs.of_job(dataset.workspace, first)[0])
    assert {second, publish(dataset)} == kept(dataset.workspace)


def test_rescans_stop_adding_to_the_workspace(workspace, sample, tiny_model, run_here):
    def size():
        with workspace.reading() as connection:
            frames = sa.select(sa.func.sum(sa.func.length(t.run_frames.c.content)))
            marked = sa.select(sa.func.count()).select_from(t.highlights)
            return connection.scalar(frames), connection.scalar(marked)

    relook.import_data(first_posts(sample, 28), "s")
    for _ in range(2):
        run_here("s", encoder=tiny_model)
    before, seen = size(), shown("s")
    for _ in range(2):
        run_here("s")
    assert size() == pytest.approx(before, rel=0.02) and shown("s") == seen
    assert len(relook.runs("s")) == 8
