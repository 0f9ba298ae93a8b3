"""The layouts of published datasets, recognised without flags."""

import json

import pytest
from support.data import ballots, stored

import relook


def lewidi(split, text, votes, **more):
    return {
        "1": {
            "text": text,
            "annotations": votes,
            "annotators": "A,B",
            "hard_label": "1",
            "split": split,
        }
        | more
    }


def test_lewidi_keys_restart_and_a_tie_stays_a_tie(save):
    files = [save(f"{s}.json", lewidi(s, f"in {s}", "0,1")) for s in ("train", "test")]
    relook.import_data(files, "d")
    assert relook.export("d")[["id", "label", "tied", "hard_label"]].values.tolist() == [
        ["train/1", "", 1, "1"],
        ["test/1", "", 1, "1"],
    ]


def test_lewidi_dialogues(save):
    turns = json.dumps({"prev_agent": "Hi", "prev_user": "", "agent": "Well?", "user": "go away"})
    relook.import_data(save("x.json", lewidi("dev", turns, "-2,0", other_info={"bot": "b"})), "d")
    assert ballots() == [("go away", "A", "abusive"), ("go away", "B", "not_abusive")]
    assert stored().posts.context.tolist() == ["prev_agent: Hi\nagent: Well?"]


def test_latent_hatreds_files_pair_by_row(save):
    files = {
        "v1_stg3_posts.tsv": "post\ttarget\timplied_statement\nreworded\tthem\tthey are odd",
        "v1_stg3.tsv": "ID\ttarget\timplied_statement\n22\tthem\tthey are odd",
        "v1_stg1.tsv": "ID\tclass\n11\tnot_hate\n22\timplicit_hate",
        "v1_stg1_posts.tsv": "post\tclass\nfirst\tnot_hate\nsecond\timplicit_hate",
    }
    relook.import_data([save(*file) for file in files.items()], "d")
    assert sorted(relook.export("d")[["id", "text", "label", "implications"]].values.tolist()) == [
        ["11", "first", "not_hate", []],
        ["22", "second", "implicit_hate", ["they are odd"]],
    ]


@pytest.mark.parametrize(
    ("mapping", "labels"),
    [
        ({}, ["not_offensive", "offensive", "offensive"]),
        ({0.5: "maybe"}, ["not_offensive", "maybe", "offensive"]),
        ({"offensive": "bad"}, ["not_offensive", "bad", "bad"]),
    ],
)
def test_sbics_classes_yield_to_the_users(save, mapping, labels):
    content = (
        "post,WorkerId,offensiveYN,targetMinority,targetStereotype\na,1,0.0,,\na,2,0.5,,\na,3,1.0,,"
    )
    relook.import_data(save("x.csv", content), "d", mapping=mapping)
    assert [label for *_, label in ballots()] == labels


def test_dynahates_annotator_is_no_voter(save):
    relook.import_data(
        save("x.csv", "acl.id,text,label,annotator,round\nacl1,a,hate,writer,1"), "d"
    )
    assert ballots() == [("a", "", "hate")] and relook.export("d").annotator[0] == "writer"
