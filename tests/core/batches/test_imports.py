"""What an import does to a dataset that has posts already, and what it says beforehand."""

import pandas as pd
import pytest
from support.data import ballots, stored

import relook
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.review.current_labels import current_labels
from relook.core.services import jobs
from relook.core.services.users import User
from relook.core.store.datasets import find, record
from relook.jobs.execute import execute

CODED = "id,text,label\n1,one,0\n2,two,1\n3,three,0\n4,four,1"
NAMES = {0: "harmless", 1: "hateful"}


def state():
    return [relook.export("d", what).to_csv() for what in ("dataset", "votes", "decisions")]


def rows(text):
    return File("rows.csv", text.encode())


@pytest.mark.databases
def test_renames_are_remembered_so_the_same_file_changes_nothing():
    relook.import_data(rows(CODED), "d", mapping=NAMES)
    for post in "123":
        relook.decide("d", post, "relabel", label="hateful")
    before = state()
    report = relook.import_data(rows(CODED), "d")
    assert "New to the dataset: nothing" in str(report) and "0 → harmless" in str(report)
    assert state() == before and len(relook.batches("d")) == 1

    report = relook.import_data(rows(CODED + "\n5,five,1"), "d")
    assert report.effects == "1 new post, 1 new vote"
    assert relook.info("d")["labels"] == {"harmless": 0, "hateful": 5}


def test_an_export_that_comes_back_is_not_renamed_again():
    relook.import_data(rows("id,text,label\n1,one,a\n2,two,b"), "d", mapping={"a": "b", "b": "a"})
    before = state()
    for what in ("votes", "dataset"):
        assert relook.import_data(relook.export("d", what), "d").effects == "nothing"
    assert state() == before


def test_a_chosen_id_column_is_remembered(tmp_path):
    posts = pd.DataFrame(
        {"Nr": range(110), "text": [f"post {n}" for n in range(110)], "label": "a"}
    )
    posts.to_excel(tmp_path / "posts.xlsx", index=False)
    relook.import_data(tmp_path / "posts.xlsx", "d", id="Nr")
    assert relook.import_data(tmp_path / "posts.xlsx", "d").effects == "nothing"
    assert relook.import_data(posts.assign(source="web"), "d").effects == "110 updated posts"
    assert relook.import_data(posts, "d", id="none", dry_run=True).known_texts == 110
    assert relook.info("d")["posts"] == 110


def test_remembered_columns_never_hide_a_new_annotator():
    relook.import_data(rows("id,text,ann,bob\n1,one,a,b"), "d", votes="ann,bob")
    assert relook.import_data(rows("id,text,ann,bob,lang\n2,two,a,b,en"), "d").new_votes == 2
    with pytest.raises(relook.RelookError, match="--votes COL,COL"):
        relook.import_data(rows("id,text,ann,bob,cy\n3,three,a,b,a"), "d")


def test_an_undone_batch_is_not_remembered():
    relook.import_data(rows(CODED), "d", mapping=NAMES)
    relook.undo_batch("d", 1)
    assert relook.import_data(rows(CODED), "d").new_labels == ["0", "1"]


def test_a_new_label_is_refused_by_its_row_unless_allowed():
    relook.import_data(rows("id,text,label\n1,one,sexist\n2,two,fine"), "d")
    before, typo = state(), rows("id,text,label\n3,three,Sexist\n4,four,sexsit")
    with pytest.raises(relook.RelookError, match=r"line 3 has the label 'sexsit'.*--new-labels"):
        relook.import_data(typo, "d")
    assert relook.import_data(typo, "d", dry_run=True).new_labels == ["sexsit"]
    assert state() == before
    relook.import_data(typo, "d", new_labels=True)
    assert list(relook.info("d")["labels"]) == ["fine", "sexist", "sexsit"]


@pytest.mark.databases
def test_a_new_column_and_a_corrected_split_are_added(workspace):
    relook.import_data(rows("id,text,label,split,lang\n1,one,a,train,en\n2,two,b,train,de"), "d")
    report = relook.import_data(rows("id,split,source\n1,test,web\n2,,"), "d")
    assert report.effects == "1 updated post"
    columns = ["split", "lang", "source"]
    assert relook.export("d")[columns].values.tolist() == [
        ["test", "en", "web"],
        ["train", "de", ""],
    ]
    assert current_labels(find(workspace, "d")).posts.split.tolist() == ["test", "train"]
    with pytest.raises(relook.RelookError, match="could be 'verdict'"):
        relook.import_data(rows("id,verdict\n1,b"), "d")
    relook.undo_batch("d", 2)
    assert "source" not in relook.export("d") and set(relook.export("d").split) == {"train"}


def test_a_split_is_corrected_without_ids_but_a_leak_stays_a_post_of_its_own():
    posts = pd.DataFrame({"text": list("abcd"), "label": "x", "split": "train"})
    relook.import_data(posts, "d")
    moved = relook.import_data(posts.assign(split=["train", "train", "test", "test"]), "d")
    assert moved.effects == "2 updated posts"
    leaking = relook.import_data(posts.assign(text=list("axyz"), split="dev"), "d")
    assert (leaking.new_posts, leaking.known_texts) == (4, 1)


@pytest.mark.databases
def test_a_vote_gains_a_column_and_stays_the_same_vote():
    votes = pd.DataFrame({"id": "1", "text": "one", "annotator": ["ann", "bo"], "label": "a"})
    relook.import_data(votes.assign(seconds=[3, 4]), "d")
    relook.decide("d", "1", "send")
    relook.import_data(votes.assign(sure=["yes", "no"]), "d")
    exported = relook.export("d", "votes")[["seconds", "sure"]].values.tolist()
    assert exported == [["3", "yes"], ["4", "no"]] and relook.export("d").status[0] == "sent"


@pytest.mark.parametrize(("mode", "counts"), [("add", [3, 3]), ("replace", [1, 2])])
@pytest.mark.databases
def test_unnamed_votes_that_differ_are_asked_about(mode, counts):
    relook.import_data(rows("id,text,a,b\n1,one,2,1"), "d", counts="a,b")
    other = rows("id,text,a,b\n1,one,1,2")
    with pytest.raises(relook.RelookError, match=r"2 for a, 1 for b.*add.*replace"):
        relook.import_data(other, "d")
    for _ in range(2):
        relook.import_data(other, "d", unnamed_votes=mode)
        assert stored().counts.values.tolist() == [counts]


@pytest.mark.databases
def test_the_preview_says_what_the_import_then_does():
    first = "id,text,annotator,label\n1,one,ann,a\n2,two,ann,b\n3,three,ann,a"
    relook.import_data(rows(first), "d")
    relook.decide("d", "1", "keep")
    relook.decide("d", "3", "send")
    second = "id,text,annotator,label\n1,one,ann,b\n2,two,ann,b\n3,three,bo,a\n9,two,bo,c"
    before = state()
    preview = relook.import_data(rows(second), "d", dry_run=True)
    assert state() == before and len(relook.batches("d")) == 1
    assert preview.effects == (
        "1 new post, 3 new votes, 1 replaced vote, 2 reopened decisions, 1 changed label, "
        "1 known text under another id, 1 new label ('c')"
    )
    assert relook.import_data(rows(second), "d", new_labels=True).effects == preview.effects
    assert ("one", "ann", "b") in ballots() and set(relook.export("d").status) == {""}
    assert relook.batches("d").reopened_decisions.tolist() == [0, 2]
    relook.undo_batch("d", 2)
    assert state() == before


def test_a_dry_run_makes_no_dataset():
    assert relook.import_data(rows(CODED), "d", dry_run=True).new_posts == 4
    assert relook.list_datasets().empty


@pytest.mark.databases
def test_a_batch_follows_a_rename_while_it_is_queued_or_being_read(workspace):
    relook.import_data(rows(CODED), "d")
    upload = [rows("id,text,label\n5,five,1")]
    job = jobs.plan_import(User(workspace, "lead"), upload, "d", Options())
    relook.rename("d", "e")
    with workspace.writing() as connection:  # the scan is not the point
        connection.exec_driver_sql("DELETE FROM runs WHERE kind != 'intake'")
    execute(workspace, job)

    def rename_midway(stage):
        if stage.startswith("Matching"):
            relook.rename("e", "f")

    relook.import_data(rows("id,text,label\n6,six,1"), "e", watch=rename_midway)
    assert relook.list_datasets()[["name", "posts"]].values.tolist() == [["f", 6]]
    assert relook.batches("f").by[1] == "lead"


@pytest.mark.databases
def test_a_growing_export_is_read_once_but_stands_alone_after_an_undo(workspace):
    days = [
        "id,text,annotator,label,implication,site\n1,one,ann,a,So,x",
        "2,two,ann,b,,y",
        "2,two,bo,b,,y",
    ]
    for day in (1, 2, 3):
        relook.import_data(rows("\n".join(days[:day])), "d")
    before, dataset = state(), find(workspace, "d")
    read = record(dataset)
    assert (len(read.votes), len(read.implications), len(read.fields)) == (4, 1, 0)
    for batch in (1, 2):
        relook.undo_batch("d", batch)
        assert state() == before
