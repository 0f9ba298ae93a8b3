"""When answers are counted, or counted again, makes no difference to the labels."""

import pandas as pd
import pytest
from support.answering import Annotator
from support.data import stored
from support.round_data import dataset  # noqa: F401

import relook


def giver(workspace, plan):
    ids = plan.items.reset_index().set_index("key").post_id
    return lambda name, key, label, **more: Annotator(workspace, name, plan.link).answer(
        ids[key], label, **more
    )


def post(key):
    return stored("d").posts.set_index("key").loc[key]


def test_a_look_in_mid_round_does_not_change_what_a_tie_keeps(workspace):
    """Both posts start at two to one for fine, and only the first is seen in the lead."""
    give = giver(workspace, relook.plan_round("d", posts=["012", "018"], each=3, link=True))
    for key in ("012", "018"):
        give("x", key, "hate")
        give("y", key, "hate")
        if key == "012":
            assert relook.export("d").set_index("id").label[key] == "hate"
        give("z", key, "fine")
    assert relook.round_report("d").changes.empty
    assert [[*post(key)[["label", "tied"]]] for key in ("012", "018")] == [["fine", True]] * 2


@pytest.mark.databases
def test_counting_again_reopens_no_decision_made_since(workspace):
    relook.decide("d", "050", "send", implication="It is so")
    give = giver(workspace, relook.plan_round("d", posts=6, each=3, link=True, control=0))
    for name in "xy":
        give(name, "001", "hate")
        give(name, "050", "fine", implication=f"By {name}" * (name == "x"))
    relook.close_round("d")
    relook.decide("d", "001", "relabel", label="fine")
    relook.decide("d", "050", "rewrite", implication="By x", text="By the lead")
    for said, voters in [
        ({"set_aside": True}, "x"),
        ({"set_aside": False}, "xy"),
        ({"known_as": "c"}, "xc"),
    ]:
        relook.round_person("d", "y", **said)
        now = stored("d")
        assert set(now.votes.annotator[now.votes["round"] > 0]) == set(voters)
        assert [*post("001")[["label", "status"]]] == ["fine", "relabelled"]
        assert "By the lead" in set(now.implications.text)
    relook.undo("d")
    assert "By x" in set(stored("d").implications.text)


def test_counting_again_keeps_the_order_of_batches_and_rounds(workspace):
    give = giver(workspace, relook.plan_round("d", posts=["012"], each=3, link=True))
    give("x", "012", "fine")
    give("y", "012", "fine")
    relook.export("d")
    give("x", "012", "hate")
    relook.close_round("d")
    give = giver(workspace, relook.plan_round("d", posts=["012"], each=1, link=True))
    give("z", "012", "hate")
    relook.round_person("d", "y", set_aside=True, round=1)
    assert relook.round_report("d").changes.values.tolist()[0][2:] == ["fine", "hate"]
    votes = stored("d").votes.query("round > 0")
    assert votes[["annotator", "label"]].values.tolist() == [["x", "hate"], ["z", "hate"]]
    relook.round_person("d", "x", set_aside=True, round=1)
    assert relook.batches("d").undone.tolist() == [0, 1, 1, 1, 0, 0, 0]
    assert stored("d").votes.query("round > 0").annotator.tolist() == ["z"]
    relook.round_person("d", "x", set_aside=False, round=1)
    assert relook.round_report("d").changes.after.tolist() == ["hate"]


def test_answers_that_were_given_before_an_import_are_counted_before_it(workspace):
    give = giver(workspace, relook.plan_round("d", posts=["012", "018"], each=3, link=True))
    for name in "xyz":
        give(name, "012", "hate")
    relook.import_data(pd.DataFrame({"id": ["012"], "annotator": "w", "label": "fine"}), "d")
    assert [*post("012")[["label", "tied"]]] == ["hate", False]
    assert relook.batches("d").kind.tolist()[-2:] == ["answers", "import"]
