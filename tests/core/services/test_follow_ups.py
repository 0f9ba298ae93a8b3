"""Questions that only some annotators are asked, and files that find their question again."""

import pandas as pd
import pytest
from support.schemes import import_scheme

import relook
from relook.core.dataset.questions import NONE

NESTED = {"label": ["rude", "target", "kinds"], "several_labels": "keep"}


def nested():
    """Even posts are rude, and `cy` alone says so of every other odd one."""
    rows = []
    for post in range(40):
        for who in ("ann", "bob", "cy"):
            is_rude = post % 2 == 0 or (who == "cy" and post % 4 == 1)
            answers = ("yes", "person", "slur; threat") if is_rude else ("no", "", "")
            rows.append((f"p{post}", f"the {post} bus", who, *answers))
    return pd.DataFrame(rows, columns=["id", "text", "annotator", "rude", "target", "kinds"])


def row(post, name="q"):
    return relook.export(name).set_index("id").loc[post]


def vote(post, *annotators, **answers):
    posts = pd.DataFrame({"id": post, "annotator": annotators, **answers})
    return relook.import_data(posts, "q")


def test_one_dissenter_does_not_answer_a_follow_up_alone():
    report = relook.import_data(nested(), "q", **NESTED)
    assert report.questions["target"]["labels"] == {NONE: 50, "person": 70}
    assert row("p1")[["rude", "target", "kinds"]].tolist() == ["no", NONE, []]
    assert row("p2")[["rude", "target", "kinds"]].tolist() == ["yes", "person", ["slur", "threat"]]

    vote("p1", "cy", rude="no", target="", kinds="")
    assert row("p1")[["target_votes_person", "kinds_votes_slur"]].tolist() == [0, 0]
    vote("p2", "dee", rude="yes", target="", kinds="")
    assert row("p2")[f"target_votes_{NONE}"] == 0


@pytest.mark.parametrize(("scale", "strong"), [([], "3"), (["mild", "strong"], "strong")])
def test_one_dissenter_does_not_rate_a_post_alone(run_here, scale, strong):
    table = nested().drop(columns=["target", "kinds"])
    table["force"] = table.rude.map({"yes": strong, "no": ""})
    table.loc[table.id.isin(["p0", "p4"]), "force"] = scale[0] if scale else "1"
    table.loc[(table.id == "p6") & (table.annotator == "ann"), ["rude", "force"]] = ["no", ""]
    flags = {"ordered": {"force": scale}}
    relook.import_data(table, "q", label="rude", **flags)
    assert [row(post).force for post in ("p1", "p2", "p3", "p6")] == ["", strong, "", strong]
    run_here("q")
    assert relook.scores("q", question="force").error_score.notna().sum() == 20

    relook.import_data(relook.export("q", "votes"), "again")
    for name in ("q", "again"):
        assert relook.export(name, "votes").query("question == 'force'").shape[0] == 120
    report = vote("p1", "ann", rude="yes", force=strong)
    assert (report.replaced_votes, row("p1").force) == (2, strong)
    vote("p1", "cy", rude="no", force="")
    assert row("p1").force == ""


def test_a_follow_up_with_numbers_for_labels_can_become_ordered():
    table = nested().drop(columns="kinds").replace("person", "2")
    relook.import_data(table, "q", label=["rude", "target"])
    assert [row(post).target for post in ("p1", "p2")] == [NONE, "2"]
    relook.change_question("q", "target", "ordered")
    assert [row(post).target for post in ("p1", "p2")] == ["", "2"]


def test_the_votes_export_keeps_the_order_of_the_questions():
    table = pd.DataFrame({"id": ["b", "a"], "text": ["one", "two"], "annotator": "ann"})
    relook.import_data(table.assign(rude=["", "yes"], lewd="no"), "q", label=["rude", "lewd"])
    relook.import_data(relook.export("q", "votes"), "again")
    pd.testing.assert_frame_equal(relook.export("again"), relook.export("q"))


def test_a_rule_keeps_skipped_follow_ups_as_no_vote():
    report = relook.import_data(nested(), "q", **NESTED, mapping={NONE: ""})
    assert [one["votes"] for one in report.questions.values()] == [120, 70, 70]


def test_cells_that_are_empty_at_random_are_no_vote():
    table = nested().assign(target=["person", "", "group", "group", ""] * 24).drop(columns="kinds")
    report = relook.import_data(table, "q", label=["rude", "target"])
    assert report.questions["target"]["labels"] == {"group": 48, "person": 24}


@pytest.mark.parametrize(
    ("mapping", "answers"), [({}, [NONE, []]), ({NONE: ""}, ["person", ["slur", "threat"]])]
)
def test_a_round_reads_skips_as_the_import_did(run_here, save, tmp_path, mapping, answers):
    relook.import_data(nested(), "q", **NESTED, mapping=mapping)
    run_here("q")
    relook.decide("q", "p2", "send")
    relook.plan_round("q", 20, out=tmp_path / "round.csv")
    sheet = "post_id,annotator,rude,target,kinds\n" + "".join(f"p2,new{n},no,,\n" for n in range(4))
    relook.round_answers("q", save("answers.csv", sheet))
    assert row("p2")[["rude", "target", "kinds"]].tolist() == ["no", *answers]


@pytest.mark.parametrize(("rating", "label"), [(10, "9"), (1, "2")])
def test_only_a_distant_rating_reopens_a_decision(rating, label):
    table = pd.DataFrame({"id": list("aaabbb"), "text": [*["one"] * 3, *["two"] * 3]})
    table = table.assign(annotator=list("xyzxyz"), force=[2, 2, 2, 1, 9, 10])
    relook.import_data(table, "q", ordered=["force"])
    relook.decide("q", "a", "relabel", label="9")
    vote("a", "new", force=rating)
    assert row("a").label == label


@pytest.mark.parametrize(("answer", "label"), [("person", "person"), (NONE, "")])
def test_later_answers_reopen_a_question_that_did_not_apply(answer, label):
    relook.import_data(nested(), "q", **NESTED)
    relook.decide("q", "p2", "clear", question="target")
    vote("p2", "dee", "eve", target=answer)
    assert row("p2").target == label


def test_a_filled_in_relabel_file_answers_the_questions_that_were_sent():
    table = nested().assign(lewd="no").rename(columns={"rude": "label"})
    table.loc[:2, "lewd"] = "yes"
    relook.import_data(table.drop(columns=["target", "kinds"]), "q", label=["label", "lewd"])
    relook.decide("q", "p2", "send", question="lewd")
    relook.decide("q", "p3", "send")
    sent = relook.export("q", "relabel")
    assert sent[["question", "current_label"]].to_numpy().tolist() == [
        ["lewd", "no"],
        ["label", "no"],
    ]
    relook.import_data(sent.assign(annotator="dee", label="yes"), "q")
    assert row("p2")[["lewd_votes_yes", "votes_yes"]].tolist() == [1, 3]
    assert row("p3")[["lewd_votes_yes", "votes_yes"]].tolist() == [0, 1]
    assert relook.export("q", "relabel").empty

    before = relook.export("q")
    relook.import_data(relook.export("q", "votes", question="lewd"), "q")
    pd.testing.assert_frame_equal(relook.export("q"), before)


def test_the_votes_on_several_answers_alone_import_with_no_flag():
    import_scheme()
    relook.import_data(relook.export("q", "votes", question="kinds"), "again")
    assert relook.export("again").label.tolist() == relook.export("q").kinds.tolist()


def test_a_dataset_export_comes_back_with_each_question_once():
    import_scheme()
    exported = relook.export("q")
    report = relook.import_data(exported, "again", several_labels="keep")
    assert list(report.questions) == ["rude", "kinds", "force"]
    assert relook.export("again").filter(regex="^imported_(rude|kinds|force)").columns.empty
    before = relook.export("again")
    relook.import_data(before, "again")
    assert list(relook.export("again")) == list(before)
