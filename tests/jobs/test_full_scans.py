"""The full scan that follows a dashboard's quick one."""

import threading

import numpy as np
import pandas as pd
import pytest
from support import plans
from support.data import first_posts, shown
from support.processes import wait_until

import relook
from relook.core.errors import RelookError
from relook.core.store import datasets, embeddings, results, runs
from relook.core.store.runs import Kind, Status
from relook.jobs import full_scans, supervisor
from relook.jobs.execute import execute
from relook.jobs.slots import Slot


@pytest.fixture
def dataset(workspace):
    relook.import_data(pd.DataFrame({"text": ["a post"], "label": "ok"}), "d")
    return datasets.find(workspace, "d")


def quick_scan(dataset, followed=True):
    """Only its record."""
    workspace, settings = dataset.workspace, {"depth": "quick", "encoder": "", "seed": 3}
    run_id = runs.create_job(workspace, dataset.id, [(Kind.SCAN, settings)])
    runs.update(workspace, run_id, provenance={"full_scan_follows": followed})
    results.publish(workspace, run_id, {})
    return run_id


def test_it_adds_the_larger_models_to_the_quick_scan_and_moves_no_map(
    workspace, sample, tiny_model, run_here, monkeypatch
):
    relook.import_data(first_posts(sample, 28), "s")
    quick, map_run = run_here("s", encoder=tiny_model, then_full=True)
    before = shown("s")
    monkeypatch.setattr("relook.jobs.space.LARGE_ENCODER", tiny_model)

    def missing(*arguments):
        raise RelookError("Cannot find the model.")

    with monkeypatch.context() as offline:
        offline.setattr("relook.jobs.pipelines.scan.embedded", missing)
        execute(workspace, full_scans.plan(workspace))
    assert relook.runs("s").status.tolist() == ["done", "done", "failed"]
    assert shown("s") == before and full_scans.plan(workspace) is None

    quick, map_run = run_here("s", then_full=True)
    monkeypatch.setattr("relook.jobs.pipelines.scan.TOXICITY_ENCODER", tiny_model)
    execute(workspace, full_scans.plan(workspace))
    *_, shown_map, full = runs.of_dataset(dataset := datasets.find(workspace, "s"))
    assert shown_map == map_run and runs.scoring_run(dataset) == full
    assert full.metrics["macro_f1"].keys() - quick.metrics["macro_f1"].keys() == {
        "toxicity encoder"
    }
    assert set(relook.runs("s").status) == {"done"} and full_scans.plan(workspace) is None


def test_none_follows_a_scan_from_the_api_or_when_switched_off(dataset, monkeypatch):
    job_id = relook.scan("d", background=True)
    assert not any("then_full" in run.settings for run in runs.of_job(dataset.workspace, job_id))
    relook.cancel(job_id)
    quick_scan(dataset, followed=False)
    assert full_scans.plan(dataset.workspace) is None
    quick_scan(dataset)
    monkeypatch.setenv("RELOOK_FULL_SCANS", "off")
    full_scans.run_one(dataset.workspace, Slot())
    assert not any(run.is_unasked for run in runs.of_dataset(dataset))


def test_several_quick_scans_get_one_and_a_cancel_holds(dataset):
    workspace, scans = dataset.workspace, [quick_scan(dataset) for _ in range(3)]
    (full,) = runs.of_job(workspace, full_scans.plan(workspace))
    assert full.settings == {"depth": "full", "encoder": "", "seed": 3, "follows": scans[-1]}
    assert full_scans.plan(workspace) is None
    relook.cancel(full.id)
    relook.prune()
    assert full_scans.plan(workspace) is None


@pytest.mark.databases
def test_it_gives_way_to_a_job_and_is_due_again_after_it(dataset):
    workspace, asked = dataset.workspace, []
    quick_scan(dataset)
    job_id = full_scans.plan(workspace)
    supervisor.supervise(workspace, job_id, lambda _: asked.append(plans.plan_scan(dataset)))
    assert len(asked) == 1 and runs.of_job(workspace, job_id)[0].status == Status.CANCELLED
    assert full_scans.plan(workspace) is None
    relook.cancel(asked[0])
    again = full_scans.plan(workspace)
    assert [run.id for run in runs.of_dataset(dataset) if run.is_unasked] == [again]


def test_it_does_not_keep_a_dataset_from_being_deleted(dataset):
    quick_scan(dataset)
    worker = threading.Thread(target=full_scans.run_one, args=[dataset.workspace, Slot()])
    worker.start()
    wait_until(lambda: runs.of_dataset(dataset)[-1].worker)
    relook.delete("d")
    worker.join()
    assert relook.list_datasets().empty and not runs.everything(dataset.workspace)


def test_embedding_goes_on_from_the_last_piece_that_was_stored(workspace):
    texts, asked = ["a", "bb", "a", "ccc", "dddd"], []

    def embed(new):
        asked.append(new)
        yield np.array([[len(text), 1] for text in new[:2]])
        if len(new) > 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embeddings.cached(workspace, "model", texts, embed)
    vectors = embeddings.cached(workspace, "model", texts, embed)
    assert asked == [["a", "bb", "ccc", "dddd"], ["ccc", "dddd"]]
    assert vectors.tolist() == [[1, 1], [2, 1], [1, 1], [3, 1], [4, 1]]
