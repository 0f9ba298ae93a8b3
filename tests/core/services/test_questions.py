"""A dataset with several questions, from its import to its export."""

import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import plans, schemes
from support.schemes import BROKEN, import_scheme

import relook
from relook.core.dataset.votes import leading
from relook.core.store import datasets
from relook.jobs.execute import execute


def exported(name="q", **options):
    return relook.export(name, **options).set_index("id")


def contradictions():
    return relook.queue("q", "contradictions").id.tolist()


@given(st.lists(st.sampled_from([-3, 0, 1, 2, 10]), min_size=1, max_size=8))
def test_a_rating_is_the_label_nearest_the_median(ratings):
    scale = [-3, 0, 1, 2, 10]
    counts = np.array([[ratings.count(one) for one in scale], [0] * 5])
    nearest = min(scale, key=lambda one: abs(one - statistics.median(ratings)))
    assert leading(counts, np.array(scale, float)).tolist() == [scale.index(nearest), -1]


@pytest.mark.databases
def test_each_question_has_its_own_votes_labels_and_decisions():
    import_scheme()
    questions, votes = relook.info("q")["questions"], schemes.votes()
    assert [(name, one["kind"], one["votes"]) for name, one in questions.items()] == [
        ("rude", "choice", 360),
        ("kinds", "several", 360),
        ("force", "ordered", 360),
    ]
    assert questions["kinds"]["labels"] == {"mockery": 40, "threat": 41}
    assert list(questions["force"]["labels"]) == ["1", "2", "9", "10"]
    table = exported()
    assert table.force.astype(int).to_dict() == votes.groupby("id").force.median().to_dict()
    assert table.kinds.to_dict() == votes.groupby("id").kinds.first().to_dict()
    assert table.label.equals(table.rude)

    relook.decide("q", "p1", "relabel", question="kinds: threat", label="yes")
    relook.decide("q", "p5", "relabel", question="kinds", label=[])
    relook.decide("q", "p2", "clear", question="force")
    table = exported()
    assert table.kinds[["p1", "p5"]].tolist() == [["mockery", "threat"], []]
    assert table.kinds_original["p5"] == ["mockery", "threat"]
    assert (table.force["p2"], table.force_tied["p2"], set(table.status)) == ("", 0, {""})
    assert exported(question="kinds").label.equals(table.kinds.rename("label"))
    assert set(relook.history("q", "p5").question) == {"kinds: mockery", "kinds: threat"}
    assert relook.undo("q") and relook.undo("q")
    assert exported().kinds["p5"] == ["mockery", "threat"]
    with pytest.raises(relook.RelookError, match=r"'spam' is no option.*'mockery', 'threat'"):
        relook.decide("q", "p5", "relabel", question="kinds", label="spam")
    with pytest.raises(relook.RelookError, match=r"No question is named 'tone'.*'rude'"):
        relook.info("q", question="tone")


@pytest.mark.databases
def test_a_question_comes_and_goes_with_its_batch():
    votes = schemes.votes()
    relook.import_data(votes.drop(columns=["kinds", "force"]), "q", label="rude")
    report = relook.import_data(votes.drop(columns="kinds"), "q", label="rude", ordered="force")
    assert report.effects == "360 new votes, 1 new question ('force')"
    relook.decide("q", "p0", "relabel", question="force", label=10)
    relook.decide("q", "p0", "keep")
    before = exported()
    said = relook.undo_batch("q", 2)
    assert "drops 'force' from the questions" in said and "sets aside 1 decision" in said
    assert list(relook.info("q")["questions"]) == ["rude"] and len(relook.history("q")) == 1
    relook.redo_batch("q", 2)
    assert exported().equals(before)


def test_the_votes_of_every_question_survive_export_and_import():
    import_scheme()
    votes = relook.export("q", "votes")
    relook.import_data(votes, "copy")
    assert exported("copy").equals(exported())
    assert relook.import_data(votes, "q").effects == "nothing"


@pytest.mark.databases
def test_a_kind_can_be_changed_and_changed_back():
    rows = pd.DataFrame({"id": "a", "text": "x", "annotator": [*"pqrst"]})
    other = pd.DataFrame({"id": ["b"], "text": "y", "annotator": "p", "label": "low"})
    relook.import_data(
        pd.concat([rows.assign(label=["low", "low", "mid", "high", "top"]), other]), "d"
    )
    relook.decide("d", "b", "relabel", label="top")
    before = exported("d")
    with pytest.raises(relook.RelookError, match=r"'top' would have no place"):
        relook.change_question("d", None, "ordered", ["low", "mid", "high"])
    relook.change_question("d", None, "ordered", ["Low", "mid", "high", "top"])
    assert exported("d").label.tolist() == ["mid", "top"]
    relook.change_question("d", None, "several")
    assert exported("d").label.tolist() == [[], ["top"]]
    relook.change_question("d", None, "choice")
    assert exported("d").equals(before)
    import_scheme()
    with pytest.raises(relook.RelookError, match="votes for several options"):
        relook.change_question("q", "kinds", "choice")


def test_one_scan_scores_every_question_on_one_map(scheme):
    assert relook.runs("q").kind.tolist() == ["scan", "map"]
    rude, force, kinds = (relook.scores("q", question=one) for one in ("rude", "force", "kinds"))
    assert rude.equals(relook.scores("q")) and rude[["x", "y"]].equals(force[["x", "y"]])
    assert set(rude.predicted) == {"yes", "no"} and set(force.predicted) <= {"1", "2", "9", "10"}
    assert kinds.option.value_counts().to_dict() == {"mockery": 120, "threat": 120}
    top = relook.queue("q", "errors", 3, question="kinds").iloc[0]
    assert (top.id, top.option, top.suggested_label) == (BROKEN, "threat", "no")
    relook.name_cluster("q", 1, "Calm", question="force")
    assert set(relook.clusters("q")["name"]) == {""}
    assert relook.clusters("q", question="force")["name"][0] == "Calm"


def test_a_scan_counts_only_for_the_kind_that_it_met(scheme):
    before = relook.scores("q", question="force")
    relook.change_question("q", "force", "choice")
    with pytest.raises(relook.RelookError, match="no finished scan of 'force'"):
        relook.scores("q", question="force")
    assert len(relook.scores("q")) == 120
    relook.change_question("q", "force", "ordered")
    assert relook.scores("q", question="force").equals(before)


def test_a_broken_pattern_is_flagged_at_once_until_it_is_mended_or_allowed(scheme):
    (reason,) = relook.queue("q", "contradictions").query(f"id == '{BROKEN}'").reason
    assert reason.startswith("Of the 60 posts with “no” for “rude”,")
    relook.decide("q", "p1", "relabel", label="no")
    assert sorted(contradictions()) == [BROKEN, "p1"]
    relook.decide("q", BROKEN, "allow")
    assert contradictions() == ["p1"]
    relook.undo("q"), relook.undo("q")
    relook.decide("q", BROKEN, "relabel", question="kinds", label=[])
    assert contradictions() == []
    relook.decide("q", BROKEN, "allow")
    relook.decide("q", BROKEN, "relabel", label="yes")  # which nobody has allowed
    assert contradictions() == [BROKEN]


def test_training_and_opinions_keep_to_their_question(scheme, tiny_model, workspace):
    before = relook.scores("q")
    force = scheme.each_part()[-1]
    execute(workspace, plans.plan_training(force, "ce", encoder=tiny_model, epochs=1))
    verdicts = exported().reset_index()[["id"]].assign(verdict="9")
    relook.add_opinion("q", verdicts, "stub", question="force", background=True)
    execute(workspace, int(relook.runs("q").job_id.iloc[-1]))
    assert relook.runs("q").status.tolist() == ["done"] * 5
    assert relook.scores("q").equals(before) and relook.list_opinions("q").empty
    assert relook.list_opinions("q", question="force")["name"].tolist() == ["stub"]
    with pytest.raises(relook.RelookError, match="no trained model"):
        relook.predict("q", verdicts.assign(text="late"))
    assert relook.prune("q") == 0 and datasets.find(workspace, "q") == scheme


@pytest.mark.parametrize("question", ["rude", "kinds", "force"])
def test_a_round_asks_every_question(scheme, tmp_path, question):
    relook.decide("q", "p2", "send", question="force")
    plan = relook.plan_round("q", 60, question=question, out=tmp_path / "round.csv")
    sheet = pd.read_csv(tmp_path / "round.csv", dtype=str)
    assert {"rude", "kinds", "force", "annotator"} <= set(sheet) and "p2" in set(sheet.post_id)
    answers = {"rude": "yes", "kinds": "threat; Mockery", "force": "10"}
    files = [sheet.assign(annotator=f"new {n}", **answers) for n in range(4)]
    files[0].loc[0, "force"] = None
    receipt = relook.round_answers("q", files)
    posts = len(plan.items)
    assert (receipt.new_votes, receipt.changes.new_votes) == (4 * posts, 12 * posts - 1)
    assert relook.round_answers("q", files).new_votes == 0
    table = exported().loc[sheet.post_id]
    assert set(table.rude) == {"yes"} and table.kinds.map(len).eq(2).all()
    moved = {name: int((table[name] != table[f"{name}_original"]).sum()) for name in answers}
    report = relook.round_report("q")
    assert {question: len(report.changes)} | report.others == moved
    with pytest.raises(relook.RelookError, match=r"'spam', but 'kinds' has"):
        relook.round_answers("q", files[0].assign(kinds="spam"))
