"""Files of answers as they really come: late, twice, renamed, corrected and short."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from support.processes import cli
from support.small_rounds import import_posts, start

import relook
from relook.core.importing.files import File


@pytest.fixture(autouse=True)
def dataset():
    import_posts()


def sheet(name, **labels):
    lines = ["post_id,label", *(f"{key},{label}" for key, label in labels.items())]
    return File(f"{name}.csv", "\n".join(lines).encode())


def add(*files, **choices):
    return relook.round_answers("d", files, annotator_per_file=True, **choices)


def votes_on(key):
    votes = relook.export("d", "votes").query("id == @key")
    return sorted(zip(votes.annotator, votes.label, strict=True))


def refused(message, *files, **choices):
    before = len(relook.batches("d"))
    with pytest.raises(relook.RelookError, match=message):
        add(*files, **choices)
    assert len(relook.batches("d")) == before


def test_a_sheet_is_never_stored_in_a_later_round_that_shares_its_posts():
    start(p4=2, p5=2)
    add(old := sheet("ann", p4="hate", p5="hate"))
    relook.close_round("d")
    start(p5=1, p6=1, p7=1)
    receipt, new = add(old), sheet("bo", p5="fine", p6="fine", p7="fine")
    assert (receipt.round, receipt.new_votes) == (1, 0)
    refused("'ann.csv' are round 1's, not round 2's.*--round 1", old, round=2)
    refused("'ann.csv' are round 1's", new, old)
    assert add(new).round == 2 and relook.list_rounds("d").votes.tolist() == [2, 3]


def test_a_correction_outlasts_the_old_sheet_unless_the_lead_goes_back():
    start(p4=2, p5=2, p6=2)
    add(sheet("ann", p4="hate", p5="hate"))
    correction = sheet("ann", p4="fine", p5="hate")
    assert add(correction).replaced == 1
    carried_on = sheet("ann", p4="hate", p5="hate", p6="hate")
    receipt = add(carried_on, sheet("bo", p4="hate"))
    assert (receipt.new_votes, receipt.replaced, receipt.outdated) == (2, 0, 1)
    assert ("ann (round 1)", "fine") in votes_on("p4")
    for file, label in [(carried_on, "hate"), (correction, "fine")]:
        assert add(file, restore=True).replaced == 1
        assert ("ann (round 1)", label) in votes_on("p4")


@pytest.mark.parametrize(
    "copy", ["dana (1)", "Dana - Copy", "Copy of dana", "dana_v2", "dana final"]
)
def test_a_copy_of_a_sheet_may_be_the_same_person(copy):
    start(p4=2, p5=2)
    add(sheet("dana", p4="hate"))
    again = sheet(copy, p4="fine", p5="fine")
    refused("same person.*--same-as.*--namesakes same.*--namesakes different", again)
    receipt = add(again, same_as={copy: "dana"})
    assert (receipt.votes, receipt.replaced, receipt.annotators) == (2, 1, ["dana"])
    assert add(sheet(copy, p5="hate")).replaced == 1  # it is not asked again
    assert votes_on("p4") == [("dana (round 1)", "fine"), ("other", "fine")]


@pytest.mark.parametrize(
    ("namesakes", "votes"),
    [
        ("same", [("Old Hand", "hate")]),
        (
            "different",
            [
                ("Old Hand", "fine"),
                ("old_hand (1) (round 1)", "hate"),
                ("old_hand (round 1)", "fine"),
            ],
        ),
    ],
)
def test_a_sheet_and_its_copy_may_both_be_by_someone_whom_the_dataset_knows(namesakes, votes):
    start(p0=2)
    files = sheet("old_hand (1)", p0="hate"), sheet("old_hand", p0="fine")
    refused("'old_hand' the same person as the 'Old Hand'.*goes for 'old_hand .1.'", *files)
    assert add(*files, namesakes=namesakes).conflicting == (namesakes == "same")
    assert votes_on("p0") == votes


def test_it_asks_only_where_one_person_could_count_twice():
    start(p4=5)
    names = ["Old Hand", "ann", "ann lee", "user 1", "user 2"]
    rows = pd.DataFrame({"post_id": "p4", "annotator": names, "label": "hate"})
    assert relook.round_answers("d", rows).new_votes == 5
    start(p4=1, p5=1)
    refused(r"the 'ann \(round 1\)'", sheet("ann", p4="fine", p5="fine"))


def test_a_short_sheet_is_owed_whatever_the_surplus():
    start(p4=1, p5=3, p6=3, p7=4)
    whole = dict.fromkeys(["p4", "p5", "p6", "p7"], "hate")
    files = sheet("ann", **whole), sheet("bo", **whole), sheet("cy", p4="hate", p5="fine", p6="")
    assert add(*files, dry_run=True) == (receipt := add(*files))
    assert (receipt.owed, receipt.owed_by) == ({"p6": 1, "p7": 2}, {"ann": 0, "bo": 0, "cy": 2})
    assert receipt.progress == (
        "8 of 11 votes on 4 posts are in, and 3 are owed on 2 posts. Another 2 went to posts that "
        "had enough. It takes 4 annotators, and 3 answered."
    )
    assert relook.round_owed("d").values.tolist() == [
        ["p6", 3, 2, 1, "ann; bo"],
        ["p7", 4, 2, 2, "ann; bo"],
    ]
    listed = cli("round", "owed", "d", "--by", "annotator").stdout
    assert listed.split() == ["annotator,answered,owed", "ann,4,0", "bo,4,0", "cy,2,2"]
    shown = relook.list_rounds("d")[["status", "votes_owed", "blind", "expected_corrections"]]
    assert shown.values.tolist() == [["open", 3, 1, 2.0]]


@pytest.mark.databases
def test_rounds_are_reopened_and_deleted_and_keep_their_numbers():
    start(p4=2)
    relook.close_round("d")
    start(p4=1, p5=1), start(p6=1)
    with pytest.raises(relook.RelookError, match="Round 2 is open, and has since taken 1 post"):
        relook.reopen_round("d", 1)
    relook.delete_round("d", 2)
    relook.reopen_round("d", 1)
    assert add(sheet("ann", p6="hate"), round=3).round == 3 and start(p7=1) == 4
    assert relook.list_rounds("d").status.tolist() == ["open", "closed", "open"]
    for change, number, message in [
        (relook.reopen_round, 3, "all of its votes"),
        (relook.delete_round, 3, "has answers, so"),
        (relook.close_round, 2, "no round 2"),
    ]:
        with pytest.raises(relook.RelookError, match=message):
            change("d", number)
    relook.undo_batch("d", 2)
    with pytest.raises(relook.RelookError, match="can be redone"):
        relook.delete_round("d", 3)


@pytest.mark.parametrize("columns", [("label", "annotator"), ("class", "worker")])
def test_the_csv_is_filled_in_or_given_columns_of_a_programs_own(tmp_path, columns):
    start(p4=1, p5=1)
    (path,) = relook.write_round("d", tmp_path / "round.csv")
    filled = dict(zip(columns, ["hate", "ann"], strict=True))
    pd.read_csv(path).assign(**filled).to_csv(path, index=False)
    assert relook.round_answers("d", path).new_votes == 2
    assert ("ann (round 1)", "hate") in votes_on("p4")


def test_a_bad_label_is_named_with_its_file_and_row():
    start(p4=2, p5=2)
    files = sheet("ann", p4="hate", p5="htae"), sheet("bo", p4="spam", p5="fine")
    refused("ann.csv line 3 has the label 'htae'.*bo.csv line 2 has the label 'spam'", *files)


def test_uploads_at_once_each_count_their_own_votes():
    start(p4=3, p5=3)
    files = [sheet(name, p4="hate", p5="hate") for name in ("ann", "bo", "ann")]
    with ThreadPoolExecutor() as pool:
        receipts = list(pool.map(add, files))
    assert sorted((one.new_votes, one.replaced) for one in receipts) == [(0, 0), (2, 0), (2, 0)]
    assert relook.list_rounds("d").votes.tolist() == [4]
