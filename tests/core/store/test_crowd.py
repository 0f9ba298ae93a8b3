"""Ten reviewers, each in a process, while a job publishes."""

import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support.processes import PROCESSES

import relook
from relook.core.store import datasets, results, runs
from relook.core.store.workspace import open_workspace

ROWS, REVIEWERS, TURNS = 100_000, 10, 8


def review(environment, name):
    """Returns the notes of the decisions that were acknowledged, and the sizes of the maps seen."""
    os.environ.update(environment)
    dataset, notes, sizes = datasets.find(open_workspace(), "d"), [], set()
    for turn in range(TURNS):
        relook.decide("d", turn, "contest", reviewer=name, note=f"{name} {turn}")
        notes.append(f"{name} {turn}")
        sizes.add(len(results.coordinates(dataset.workspace, runs.latest(dataset, runs.Kind.MAP))))
    return notes, sizes


@pytest.mark.slow
@pytest.mark.databases
def test_every_acknowledged_decision_is_stored(workspace):
    relook.import_data(pd.DataFrame({"id": range(TURNS), "text": range(TURNS), "label": "ok"}), "d")
    dataset = datasets.find(workspace, "d")
    spots = pd.DataFrame({"post_id": range(ROWS), "x": np.random.default_rng(0).random(ROWS)})

    def publish():
        run_id = runs.create_job(workspace, dataset.id, [(runs.Kind.MAP, {})])
        results.publish(workspace, run_id, {}, coordinates=spots)

    publish()  # so that the quickest reviewer also finds a map
    with ProcessPoolExecutor(REVIEWERS, PROCESSES) as pool:
        reviews = [pool.submit(review, workspace.environment, f"r{n}") for n in range(REVIEWERS)]
        while not all(one.done() for one in reviews):
            publish()
            relook.info("d")  # catches up with the decisions so far, and must miss none
    notes, sizes = zip(*(one.result() for one in reviews), strict=True)
    assert sorted(relook.history("d").note) == sorted(note for own in notes for note in own)
    assert len(relook.history("d")) == REVIEWERS * TURNS and set().union(*sizes) == {ROWS}
    assert relook.info("d")["decided"] == {"contested": TURNS}
