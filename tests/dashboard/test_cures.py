"""One error, in the command line's terms and in the dashboard's."""

import pandas as pd
import pytest
from support import plans

import relook
from relook.core.errors import Cure, RelookError
from relook.core.store import datasets, runs
from relook.dashboard.components.text import explained, why_it_failed
from relook.jobs.execute import execute


@pytest.mark.parametrize(
    ("cure", "means"),
    [
        (Cure("Do so", "text", "COL"), "in the Text field"),
        (Cure("Do so", "id", "none"), "with None in the Id field"),
        (Cure("Do so", "several-labels", "first"), "with “first” in the Several labels field"),
        (Cure("Do so", "map", "1=offensive"), "with the rule 1=offensive"),
        (Cure("Do so", "annotator-per-file"), "by ticking “Each file is one annotator's”"),
        (Cure("Do so", command="scan"), "on the Overview page"),
        (Cure("Do so", command="import"), "on the Import page"),
        (Cure("Do so", command="round plan"), "on the Rounds page"),
        (Cure("Do so", command="prune"), "with `relook prune` on the command line"),
    ],
)
def test_a_cure_names_a_field_or_a_page_and_the_cause_is_left_alone(cure, means):
    error = RelookError("A post says '--text COL'.", cure)
    assert explained(error) == f"A post says '--text COL'. Do so {means}."


@pytest.mark.parametrize("words", ["Name it", "name it"])
def test_a_failed_run_keeps_its_cures(workspace, monkeypatch, words):
    error = RelookError("It failed. Try again.", Cure(words, "text", "COL"), Cure("use", "id"))

    def fail(context):
        raise error

    monkeypatch.setattr("relook.jobs.pipelines.scan.run", fail)
    relook.import_data(pd.DataFrame({"text": ["one"], "label": ["x"]}), "d")
    execute(workspace, job_id := plans.plan_scan(datasets.find(workspace, "d")))
    for run in runs.of_job(workspace, job_id):
        assert run.error == str(error) and why_it_failed(run) == explained(error)
        assert "It failed" not in str(run.provenance)


def test_cures_are_dropped_with_an_error_that_was_replaced():
    restored = RelookError.restored("It was erased.", [vars(Cure("Name it", "text", "COL"))])
    assert explained(restored) == "It was erased."
