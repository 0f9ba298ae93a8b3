"""Planning rounds, and taking their answers."""

import json

import pandas as pd
import pytest
from support.data import stored
from support.round_data import (
    answers,
    dataset,  # noqa: F401
)

import relook


def test_a_plan_is_blind_shuffled_and_takes_no_post_twice(tmp_path):
    twin = {
        "id": "twin",
        "text": "= 1 + 1!",
        "annotator": list("abc"),
        "label": ["hate", "fine", "fine"],
    }
    relook.import_data(pd.DataFrame(twin), "d")
    relook.decide("d", "006", "keep")
    preview = relook.plan_round("d", 60)
    assert relook.list_rounds("d").empty and "60 votes" in str(preview)
    first = relook.plan_round("d", 60, out=tmp_path / "1.csv")
    sent = pd.read_csv(tmp_path / "1.csv", dtype=str)
    assert list(sent) == ["post_id", "text", "votes_wanted", "label", "annotator"]
    assert first.items.equals(preview.items)
    assert sent.post_id.tolist() == first.items.key.tolist() != sorted(sent.post_id)
    roles = first.items.set_index("key").role
    assert set(roles.index[roles == "sent by a reviewer"]) == {f"{n:03}" for n in range(5)}
    assert first.items.wanted[first.items.role == "control"].sum() == 6
    assert not {"twin", "006"} & set(roles.index)

    with pytest.raises(relook.RelookError, match="exists"):
        relook.plan_round("d", 60, out=tmp_path / "1.csv")
    second = relook.plan_round("d", 60, out=tmp_path / "2.jsonl", blind=False, columns="site")
    assert second.round == 2 and not set(second.items.key) & {*roles.index, "twin"}
    assert {"current_label", "site"} < set(
        json.loads((tmp_path / "2.jsonl").read_text().split("\n")[0])
    )
    relook.close_round("d", 1)
    assert "000" in set(relook.plan_round("d", 60).items.key)


def test_partial_answers_add_up_and_count_once(tmp_path):
    plan = relook.plan_round("d", 60, out=tmp_path / "out.csv")
    rows, before = answers(plan, who="ayzuvw"), relook.info("d")["votes"]
    keys = rows.post_id.unique()
    part = rows[rows.post_id.isin(keys[:5])]
    extra = pd.DataFrame(
        [("nobody", "a", "hate"), (keys[5], "a", ""), (keys[6], "", "")], columns=part.columns
    )
    receipt = relook.round_answers("d", first := pd.concat([part, extra]), namesakes="different")
    assert (receipt.returned, receipt.skipped, receipt.unknown) == (5, [keys[5]], ["nobody"])
    assert receipt.missing == list(keys[6:]) and receipt.new_votes == len(part)

    # The rest, as a spreadsheet saves it: no leading zeros, another text, a label's case.
    rest = rows.assign(post_id=rows.post_id.astype(int), text="changed", label="Hate ")
    assert relook.round_answers("d", rest).new_votes == len(rows) - len(part)
    revised = rows.assign(label="fine").head(1)
    assert [relook.round_answers("d", one).new_votes for one in (revised, rest, first)] == [1, 0, 0]
    # Round 1's "a" is not taken for the dataset's.
    assert relook.info("d")["votes"] == before + 60 and "a (round 1)" in set(
        stored().votes.annotator
    )
    assert (
        relook.list_rounds("d").status.tolist() == ["closed"]
        and relook.export("d", "relabel").empty
    )


def test_a_known_annotators_answer_replaces_their_vote(tmp_path):
    relook.plan_round("d", 20, out=tmp_path / "out.csv")
    rows = pd.DataFrame({"post_id": ["000"], "annotator": "user 7", "label": "hate"})
    relook.round_answers("d", rows, same_as={"user 7": "a"})
    post = relook.export("d").set_index("id").loc["000"]
    assert post[["label", "first_label", "changed_by"]].tolist() == ["hate", "fine", "round 1"]
    assert (post.votes_hate, post.share_hate) == (2, pytest.approx(2 / 3))
    assert relook.round_report("d").changes.values.tolist() == [
        ["000", "sent by a reviewer", "fine", "hate"]
    ]


def test_answers_that_two_rounds_could_own_are_not_guessed_at(tmp_path):
    rows = answers(relook.plan_round("d", 20, out=tmp_path / "1.csv"))
    rows = rows[rows.post_id.isin(["000", "001"])]
    relook.round_answers("d", rows.head(1))
    relook.close_round("d")
    relook.decide("d", ["000", "001"], "send")
    relook.plan_round("d", 20, out=tmp_path / "2.csv")
    assert relook.round_answers("d", rows.head(1)).round == 1
    with pytest.raises(relook.RelookError, match="--round"):
        relook.round_answers("d", rows)
    assert relook.round_answers("d", rows, round=1).new_votes == len(rows) - 1


def test_neither_files_of_one_name_nor_a_sent_column_pass_for_answers(tmp_path):
    more = pd.DataFrame({"id": ["new"], "text": "A new post", "class": "hate"})
    relook.import_data(more, "d", label="none")
    relook.decide("d", "new", "send")
    relook.plan_round("d", 20, out=tmp_path / "ann.csv", columns="class")
    assert relook.round_answers("d", tmp_path / "ann.csv", annotator_per_file=True).votes == 0
    assert "answers" not in set(relook.batches("d").kind)
    paths = [tmp_path / name / "round.csv" for name in ("ann", "bo")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("post_id,label\nnew,hate\n")
    with pytest.raises(relook.RelookError, match="Several files are named"):
        relook.round_answers("d", paths, annotator_per_file=True)
    with pytest.raises(relook.RelookError, match="no annotator 'typo'"):
        relook.round_answers("d", paths[0], annotator_per_file=True, same_as={"round": "typo"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "spam"}, "the label 'spam'"),
        ({"annotator": ""}, "name no annotator"),
        ({"post_id": "zzz"}, "None of these ids"),
    ],
)
def test_bad_answers_change_nothing(tmp_path, change, message):
    plan, before = relook.plan_round("d", 20, out=tmp_path / "out.csv"), relook.info("d")
    with pytest.raises(relook.RelookError, match=message):
        relook.round_answers("d", answers(plan).assign(**change))
    assert relook.info("d") == before and not relook.list_rounds("d").votes[0]
