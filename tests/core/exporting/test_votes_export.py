"""The export of votes imports as it was, with no flags."""

import pandas as pd
import pytest
from support.data import ballots

import relook
from relook.core.exporting.formats import as_file

VOTES = pd.DataFrame({"id": "p", "text": "Go home", "annotator": [*"abc"]})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("scale", "ratings"),
    [([], ["-1", "2", "10"]), (["none", "mild", "bad", "worst"], ["none", "mild", "worst"])],
)
def test_an_ordered_question_keeps_its_name_and_scale(save, ending, scale, ratings):
    relook.import_data(VOTES.assign(harm=ratings), "d", ordered={"harm": scale})
    file = save(f"votes.{ending}", as_file(relook.export("d", "votes"), ending))
    assert relook.import_data(file, "d").effects == "nothing"
    harm = relook.import_data(file, "copy").questions["harm"]
    assert (harm["kind"], [*harm["labels"]]) == ("ordered", scale or ratings)
    assert relook.export("copy").label[0] == ratings[1]
    pd.testing.assert_frame_equal(relook.export("copy"), relook.export("d"))


def test_a_rename_reaches_the_scale():
    ordered = {"harm": ["mild", "bad", "worst"]}
    relook.import_data(VOTES.assign(harm=ordered["harm"]), "d", ordered=ordered)
    report = relook.import_data(relook.export("d", "votes"), "copy", mapping={"worst": "bad"})
    assert report.labels == {"mild": 1, "bad": 2}


def test_a_tools_columns_do_not_make_it_that_tools_export():
    relook.import_data(VOTES.assign(label="ok", annotation_id=[1, 2, 3], lead_time=[4, 5, 6]), "d")
    relook.import_data(VOTES[:1].assign(annotator="z", label="rude"), "d")
    relook.import_data(relook.export("d", "votes"), "copy")
    assert ballots("copy") == ballots() and len(ballots()) == 4
