"""What a round achieved."""

import io

import pandas as pd
import pytest
from support.processes import cli
from support.round_data import (
    ODD,
    answers,
    dataset,  # noqa: F401
)

import relook


def test_the_report_counts_changes_in_each_group(tmp_path):
    plan = relook.plan_round("d", 160, out=tmp_path / "out.csv", control=0.45, most_votes=5)
    assert "Did it help" not in str(relook.round_report("d"))
    items, rows = plan.items.set_index("key"), answers(plan)
    old, control = rows.post_id.map(items.label), rows.post_id.map(items.role) == "control"
    rows["label"] = old.where(control, old.map({"fine": "hate", "hate": "fine"}))
    relook.round_answers("d", rows.head(6))
    assert str(relook.round_report("d")).count("too small to tell") == 3

    relook.round_answers("d", rows)
    report, posts = relook.round_report("d"), relook.export("d")
    changed = posts.id[(posts.label != posts.first_label) & (posts.tied == 0)]
    assert set(report.changes.id) == set(changed) and len(changed) > 20
    assert report.flagged.changed.value == len(changed) / (items.role != "control").sum()
    assert (report.flagged.against.value, report.control.against.value) == (1, 0)
    # With all five votes in, each change is certainly a correction.
    assert report.votes_per_correction == pytest.approx(len(rows) / len(changed))
    assert report.findings()["Did the flags beat chance?"].startswith("Yes")
    assert report.remaining.low <= report.remaining.value <= report.remaining.high < 10
    assert not any(sign in report.html() for sign in ("http", "src=", ODD[4]))


def test_votes_that_confirm_a_reviewers_label_are_no_change(tmp_path):
    relook.decide("d", "002", "relabel", label="hate")
    relook.decide("d", "002", "send")
    rows = answers(relook.plan_round("d", 10, out=tmp_path / "out.csv"))
    relook.round_answers("d", rows[rows.post_id == "002"])
    assert relook.round_report("d").changes.empty and relook.export("d").label[2] == "hate"
    relook.close_round("d")
    assert relook.plan_round("d", 4, control=0).left_out == 2


def test_a_round_from_the_command_line(tmp_path):
    out, page = tmp_path / "out.csv", tmp_path / "report.html"
    planned = cli("round", "plan", "d", "--budget", 40, "--format", "csv", "--out", out)
    assert planned.returncode == 0 and "40 votes" in planned.stderr
    rows = pd.read_csv(out, dtype=str)[["post_id"]].assign(annotator="x", label="yes")
    rows.to_csv(out, index=False)
    assert f"{len(rows)} new votes" in cli("round", "answers", "d", out, "--map", "yes=hate").stderr
    assert "Did it help?" in cli("round", "report", "d", "--out", page).stdout
    assert "Did it help?" in page.read_text()
    people = cli("annotators", "d")
    assert len(pd.read_csv(io.StringIO(people.stdout))) == 4 and "alpha is" in people.stderr


def test_a_tie_keeps_the_label_and_the_export_agrees_with_the_report(tmp_path):
    relook.plan_round("d", 10, out=tmp_path / "out.csv", control=0)
    before = relook.export("d")
    votes = [("000", "x", "hate"), ("003", "x", "fine"), ("003", "y", "fine")]
    votes = pd.DataFrame(votes, columns=["post_id", "annotator", "label"])
    preview = relook.round_answers("d", votes, dry_run=True).changes
    assert preview == relook.round_answers("d", votes).changes
    assert preview.effects == "3 new votes, 2 reopened decisions, 1 changed label, 1 new tie"
    report, posts = relook.round_report("d"), relook.export("d").set_index("id")
    columns = ["label", "tied", "original_label", "majority_label", "changed_by"]
    assert posts.loc["000", columns].tolist() == ["fine", 1, "fine", "fine", ""]
    assert posts.loc["003", columns].tolist() == ["fine", 0, "hate", "fine", "round 1"]
    assert (report.changes.id.tolist(), report.ties) == (["003"], 1)
    assert (relook.info("d")["tied"], relook.scores("d").label[0]) == (1, "fine")

    listed = relook.batches("d").iloc[-1]
    assert listed[["kind", "round", "new_votes", "reopened_decisions"]].tolist() == [
        "answers",
        1,
        3,
        2,
    ]
    assert cli("batches", "d", "--undo", 2).stdout.splitlines()[-1].startswith("2,answers,1,")
    pd.testing.assert_frame_equal(relook.export("d"), before)
    assert relook.list_rounds("d").votes.tolist() == [0]


def test_a_rewrite_goes_with_the_last_upload_that_holds_it(tmp_path):
    key = relook.export("d").id[7]
    relook.decide("d", key, "send", implication="It is so")
    relook.plan_round("d", 12, out=tmp_path / "out.csv", control=0)
    row = pd.DataFrame([{"post_id": key, "annotator": "x", "label": "hate", "implication": "New"}])
    relook.round_answers("d", row)
    relook.round_answers("d", pd.concat([row, row.assign(post_id="000", implication="")]))
    for batch, wording in [(2, "New"), (3, "It is so")]:
        assert relook.history("d", key).action.tolist() == ["send", "rewrite"]
        relook.undo_batch("d", batch)
        assert relook.export("d").implications[7] == [wording]
    relook.round_answers("d", row)
    assert relook.export("d").implications[7] == ["New"]
