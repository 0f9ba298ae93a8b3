"""Rounds that are answered in the dashboard, through the services."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.answering import Annotator, work
from support.data import stored
from support.round_data import dataset  # noqa: F401
from support.schemes import import_scheme

import relook
from relook.core.answering import dealing
from relook.core.answering.dealing import State
from relook.core.services import datasets, reviewing
from relook.core.services.users import User

IDS = [f"{n:03}" for n in range(10, 16)]  # the even ones are fine, and only 012 and 015 are split


@pytest.fixture
def team(workspace):
    return lambda plan, names: [Annotator(workspace, name, plan.link) for name in names]


def new_votes(name="d"):
    snapshot = stored(name)
    votes = snapshot.votes[snapshot.votes["round"] > 0].join(snapshot.posts.key, on="post_id")
    return sorted(zip(votes.key, votes.annotator, votes.label, strict=True))


@pytest.mark.databases
def test_chosen_posts_get_so_many_different_people_each_and_then_become_votes(team):
    plan = relook.plan_round("d", posts=IDS, each=3, link=True)
    assert (sorted(plan.items.key), plan.votes, plan.annotators) == (IDS, 18, 3)
    people = team(plan, "vwxyz")

    def answer_all(one):
        while len(hand := one.hand().posts):
            one.answer(hand.index[0], "hate")

    with ThreadPoolExecutor(5) as threads:
        list(threads.map(answer_all, people))
    votes = new_votes()
    assert Counter(key for key, _, _ in set(votes)) == dict.fromkeys(IDS, 3) and len(votes) == 18
    assert relook.batches("d").kind.tolist() == ["import", "answers"]
    assert relook.list_rounds("d").status.tolist() == ["closed"]
    assert {one.hand().state for one in people} == {State.ENDED}


def test_nobody_is_asked_about_a_post_that_they_have_voted_on(team):
    plan = relook.plan_round("d", posts=IDS, each=2, link=True)
    relook.round_person("d", "Dee", known_as="c")
    assert [len(one.hand().posts) for one in team(plan, ["A", "b@x.org", "Dee", "x"])] == [
        0,
        0,
        0,
        6,
    ]
    with pytest.raises(relook.RelookError, match="'Dee' answers as 'c' already"):
        relook.round_person("d", "x", known_as="c")
    relook.close_round("d")
    sheet = pd.DataFrame({"post_id": IDS[:4], "annotator": "eve", "label": "fine"})
    relook.round_answers("d", sheet)
    (eve,) = team(relook.plan_round("d", posts=IDS, each=2, link=True), ["Eve"])
    assert set(stored("d").posts.key[eve.hand().posts.index]) == set(IDS[4:])


def test_an_answer_counts_once_however_it_is_sent_changed_or_undone(team):
    x, other_tab, y = team(relook.plan_round("d", posts=IDS, each=1, link=True), "xXy")
    first, second, third, fourth, *_ = x.hand().posts.index
    key = stored("d").posts.key
    x.answer(first, "fine", token=x.answer(first, "fine"))
    other_tab.answer(first, "hate")
    other_tab.answer(first)  # a skip takes no answer back
    x.undo(x.answer(second, "hate"))
    y.undo(x.answer(third, "hate"))  # which is not hers
    x.answer(fourth)
    hand = x.hand()
    assert hand.posts.index[0] == second and {first, third, fourth}.isdisjoint(hand.posts.index)
    assert y.hand().posts.index.tolist() == [fourth]
    with pytest.raises(relook.RelookError, match="has answers"):
        relook.delete_round("d", 1)
    assert new_votes() == []
    relook.export("d")
    assert [(k, who.lower(), label) for k, who, label in new_votes()] == sorted(
        [(key[first], "x", "hate"), (key[third], "x", "hate")]
    )


def test_what_does_not_fit_the_round_is_refused(team):
    plan = relook.plan_round("d", posts=IDS, each=1, link=True)
    (x,), post = team(plan, "x"), plan.items.index[0]
    for labels in (["spam"], ["fine", "hate"]):
        with pytest.raises(relook.RelookError, match="not saved"):
            x.answer(post, *labels)
    with pytest.raises(relook.RelookError, match="not in this round"):
        x.answer(stored("d").posts.index[-1], "fine")
    relook.delete_round("d", 1)
    with pytest.raises(relook.RelookError, match="leads to no round"):
        x.hand()


def test_an_idle_persons_posts_go_to_others_and_their_late_answer_is_kept(team, monkeypatch):
    x, y = team(relook.plan_round("d", posts=IDS, each=1, link=True), "xy")
    held = x.hand().posts.index
    assert y.hand().state == State.WAITING
    monkeypatch.setattr(dealing, "IDLE_SECONDS", 0)
    assert len(work([y], lambda *_: "fine")) == 6
    x.answer(held[0], "hate")
    assert x.hand().state == State.ENDED
    assert Counter(who for _, who, _ in new_votes()) == {"y": 6, "x": 1}


def test_an_early_stop_changes_no_label_and_spends_what_it_saves(team):
    plan = relook.plan_round("d", 80, link=True, most_votes=7, control=0.25)
    rng, before = np.random.default_rng(0), stored("d").counts
    sheets = pd.DataFrame(rng.choice(["fine", "hate"], (len(before), 4)), before.index, [*"wxyz"])
    given = work(team(plan, "wxyz"), lambda name, post_id: sheets.loc[post_id, name])
    given = pd.DataFrame(given, columns=["name", "post_id", "label"])
    got, planned = given.post_id.value_counts(), pd.concat([plan.items, plan.held_back])
    wanted, role = planned.wanted[got.index], planned.role[got.index]
    assert (got <= wanted).all() and (got == wanted)[~role.isin(["flagged", "reserve"])].all()
    assert set(plan.items.index) < set(got.index) and 80 - 4 < len(given) <= 80

    lead = (before.hate - before.fine)[got.index]
    for step, own in enumerate(given.groupby(given.groupby("post_id").cumcount())):
        votes = own[1].set_index("post_id").label
        is_open = lead.abs() <= wanted - step
        assert is_open[votes.index][role.isin(["flagged", "reserve"])].all()  # none was needless
        lead = lead.add(votes.map({"hate": 1, "fine": -1}), fill_value=0)[got.index]
    assert (lead.abs() > wanted - got)[got < wanted].all() and (got < wanted).any()
    receipt = relook.round_report("d").receipt
    assert (receipt.votes, receipt.sent, receipt.votes_owed) == (len(given), len(got), 0)


def test_checks_are_mixed_in_and_scored_but_never_become_votes(team):
    settled = ["100", "102", "104"]
    relook.decide("d", settled[:2], "keep", reviewer="lead")
    relook.decide("d", settled[2], "relabel", label="hate", reviewer="x")
    relook.decide("d", "106", "contest")
    plan = relook.plan_round("d", posts=[f"{n:03}" for n in range(40)], each=2, link=True, checks=5)
    assert "up to 3 hidden checks" in str(plan) and len(plan.items) == 40
    given = work(team(plan, "xy"), lambda *_: "fine")
    key = stored("d").posts.key
    places = [n for n, row in enumerate(r for r in given if r[0] == "y") if key[row[1]] in settled]
    assert [place // dealing.CHECK_EVERY for place in places] == [0, 1, 2]
    people = relook.round_people("d").set_index("person")
    # x is not asked about the one that x decided.
    assert people[["answered", "checks", "checks_passed"]].values.tolist() == [
        [40, 2, 2],
        [40, 3, 2],
    ]
    assert len(new_votes()) == 80 and not {key for key, _, _ in new_votes()} & set(settled)


@pytest.mark.databases
def test_setting_somebody_aside_takes_their_votes_out_and_can_be_taken_back(team):
    plan = relook.plan_round("d", posts=IDS, each=2, link=True)
    x, y, z = team(plan, "xyz")
    work([x, y], lambda *_: "hate")
    whole = new_votes()
    relook.round_person("d", "Y", set_aside=True)
    assert new_votes() == [vote for vote in whole if vote[1] == "x"]
    relook.reopen_round("d")
    assert (y.hand().state, len(z.hand().posts)) == (State.ENDED, 6)
    relook.round_person("d", "y", set_aside=False)
    assert z.hand().state == State.ENDED and new_votes() == whole


def test_a_tie_keeps_its_label_and_waits_in_a_queue_until_it_is_decided(team, workspace):
    work(team(relook.plan_round("d", posts=IDS, each=3, link=True), "xyz"), lambda *_: "hate")
    lead, posts = User(workspace, "lead"), stored("d").posts

    def ties():
        return posts.key[reviewing.ties(lead, datasets.find(lead, "d")).post_id].tolist()

    assert ties() == ["010", "014"]
    assert posts.set_index("key").label[IDS].tolist() == ["fine", *["hate"] * 3, "fine", "hate"]
    relook.decide("d", "010", "keep")
    assert ties() == ["014"]


def test_an_implication_that_is_asked_for_is_rewritten(team):
    relook.decide("d", "050", "send", implication="It is so")
    (x,) = team(relook.plan_round("d", 11, link=True, control=0), "x")
    posts = x.hand().posts
    (post_id,) = posts.index[posts.asks_implication]
    x.answer(post_id, "fine", implication=" It is otherwise ")
    relook.close_round("d")
    written = stored("d").implications
    assert written.text[written.post_id == post_id].tolist() == ["It is otherwise"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"budget": 9, "posts": 3, "each": 3}, "either a budget"),
        ({"posts": 3}, "either a budget"),
        ({"posts": [], "each": 3}, "needs a post"),
        ({"posts": 3, "each": 0}, "people for each post must be"),
        ({"posts": ["nope"], "each": 3}, "no post with the id"),
        ({"posts": 3, "each": 3, "annotators": 2}, "as many annotators"),
        ({"budget": 9, "checks": 3}, "--link"),
        ({"budget": 9, "link": True, "blind": False}, "always blind"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(asked, words):
    with pytest.raises(relook.RelookError, match=words):
        relook.plan_round("d", **asked)


def test_a_plan_asks_for_no_more_people_than_there_are():
    assert relook.plan_round("d", 200).annotators > 2
    plan = relook.plan_round("d", 200, annotators=2)
    assert plan.items.wanted.max() == 2 and "needs 2 annotators" in str(plan)
    even = relook.plan_round("d", posts=30, each=3).items
    assert even.wanted.tolist() == [3] * 30
    assert even.role.value_counts().to_dict() == {
        "flagged": 22,
        "sent by a reviewer": 5,
        "control": 3,
    }


def test_the_share_against_a_label_is_not_skewed_by_the_early_stop(team):
    """Each way in which four votes can fall comes once, so that half are against the label."""
    counts = stored("d").counts
    split = stored("d").posts.key[(counts.hate == 2) & (counts.index > counts.index[4])][:16]
    plan = relook.plan_round("d", posts=split, each=4, link=True, stop_early=True)
    ways = dict(zip(split.index, map(iter, product(["fine", "hate"], repeat=4)), strict=True))
    given = work(team(plan, "wxyz"), lambda _, post_id: next(ways[post_id]))
    shares = pd.DataFrame(given).groupby(1)[2].agg(lambda votes: (votes == "fine").mean())
    assert len(given) < 64 and shares.mean() < 0.46
    assert relook.round_report("d").flagged.against.value == pytest.approx(0.5)


@pytest.mark.parametrize("link", [True, False])
def test_a_rating_that_most_say_does_not_apply_is_taken_away(team, run_here, tmp_path, link):
    rows = [
        (f"p{n}", f"the {n} bus", who, *(("yes", 1 + n % 3) if is_rude else ("no", None)))
        for n in range(40)
        for who in "abc"
        for is_rude in [n % 2 == 0 or (who == "c" and n % 4 == 1)]
    ]
    table = pd.DataFrame(rows, columns=["id", "text", "annotator", "rude", "force"])
    relook.import_data(table, "q", label="rude", ordered=["force"])
    run_here("q")
    asked = {"posts": ["p2", "p4"], "each": 4, "question": "force"}
    if link:
        plan = relook.plan_round("q", link=True, stop_early=True, **asked)
        ids = plan.items.reset_index().set_index("key").post_id
        for one in team(plan, "wxyz"):
            one.answer(ids["p2"], "no")
            one.answer(ids["p4"], "yes", force=["1"])
    else:
        relook.plan_round("q", out=tmp_path / "round.csv", **asked)
        rows = [(*row, who) for who in "wxyz" for row in (("p2", "no", ""), ("p4", "yes", "1"))]
        relook.round_answers("q", pd.DataFrame(rows, columns=["id", "rude", "force", "annotator"]))
    assert relook.export("q").set_index("id").force[["p2", "p4"]].tolist() == ["", "1"]
    assert relook.round_report("q").changes.set_index("id").after["p4"] == "1"


def test_answers_outlast_an_undo_and_a_redo_of_their_posts(team):
    (x,) = team(relook.plan_round("d", posts=IDS, each=2, link=True), "x")
    work([x], lambda *_: "hate")
    relook.undo_batch("d", 1)
    assert x.hand().posts.empty
    relook.round_people("d")
    relook.export("d")
    relook.redo_batch("d", 1)
    assert relook.list_rounds("d")[["status", "uncounted"]].values.tolist() == [["open", 6]]
    assert relook.round_report("d").receipt.votes == 6
    relook.undo_batch("d", 2)
    assert len(x.hand().posts) == 6 and relook.round_people("d").answered.tolist() == [0]


def test_who_somebody_is_holds_in_any_case_and_in_later_rounds(team):
    for asked in (["101", "103"], IDS):
        plan = relook.plan_round("d", posts=asked, each=1, link=True)
        if asked != IDS:
            relook.round_person("d", "Cy@X.org", known_as="c")
        assert team(plan, ["cy@x.org"])[0].hand().posts.empty
    for person, said, words in [
        ("bob", {"set_aside": True}, "has not come"),
        ("bob", {"known_as": "cc"}, "no annotator 'cc'"),
    ]:
        with pytest.raises(relook.RelookError, match=words):
            relook.round_person("d", person, **said)
    relook.round_person("d", "A", known_as="another A")
    assert len(team(plan, "A")[0].hand().posts) == 6


def test_a_change_of_mind_about_a_person_leaves_the_others_votes_in(team):
    x, y = team(relook.plan_round("d", posts=IDS, each=3, link=True), "xy")
    work([x, y], lambda *_: "hate")
    token = x.answer(stored("d").posts.index[10], "fine")
    relook.round_report("d")
    x.undo(token)  # too late, so it stands
    relook.round_person("d", "y", set_aside=True)
    assert new_votes() == [(key, "x", "fine" if key == "010" else "hate") for key in IDS]
    with pytest.raises(relook.RelookError, match="A later batch"):
        relook.redo_batch("d", 2)


def test_a_sheet_from_somebody_who_answered_in_the_dashboard_counts_once(team):
    work(team(relook.plan_round("d", posts=IDS, each=3, link=True), ["dana"]), lambda *_: "hate")
    relook.round_answers("d", pd.DataFrame({"post_id": IDS, "annotator": "dana", "label": "fine"}))
    assert new_votes() == [(key, "dana", "fine") for key in IDS]


def test_the_early_stop_counts_the_votes_that_the_dataset_counts(team):
    """Two rounds' files each have an annotator "1", who is not the same person."""
    for label in ("hate", "fine"):
        plan = relook.plan_round("d", posts=["012"], each=1, link=True)
        sheet = pd.DataFrame({"post_id": ["012"], "annotator": "1", "label": label})
        relook.round_answers("d", sheet, round=plan.round, namesakes="different")
    plan = relook.plan_round("d", posts=["012", "010"], each=1, link=True, stop_early=True)
    (x,) = team(plan, "x")
    assert stored("d").posts.key[x.hand().posts.index].tolist() == ["012"]  # which is at 3 to 2
    plan = relook.plan_round("d", posts=["020"], each=2, link=True, stop_early=True)
    assert team(plan, "x")[0].hand().state == State.ENDED
    assert relook.list_rounds("d").votes_owed.iloc[-1] == 0


def test_the_question_that_a_round_is_for_needs_an_answer(team, run_here, tiny_model):
    import_scheme()
    run_here("q", encoder=tiny_model)
    plan = relook.plan_round("q", posts=["p1"], each=1, link=True, question="force")
    with pytest.raises(relook.RelookError, match="'force' needs an answer"):
        team(plan, "x")[0].answer(plan.items.index[0], "yes")


def test_an_answer_that_is_not_yet_a_vote_is_not_owed(team):
    (x,) = team(relook.plan_round("d", posts=IDS, each=2, link=True), "x")
    work([x], lambda *_: "hate")
    assert relook.round_owed("d").owed.tolist() == [1] * 6
    assert relook.round_owed("d", by="annotator").values.tolist() == [["x", 6, 0]]
