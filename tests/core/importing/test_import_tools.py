"""Annotation tools' exports and published layouts, recognised without flags."""

import json
import zipfile

import pandas as pd
import pytest
from support.data import ballots, stored

import relook


def choices(question, *labels):
    return {"from_name": question, "type": "choices", "value": {"choices": list(labels)}}


def task(number, *annotations):
    return {
        "id": number,
        "data": {"text": f"t{number}", "post_id": f"p{number}"},
        "annotations": list(annotations),
    }


def test_label_studio(save):
    span = {
        "from_name": "words",
        "type": "labels",
        "value": {"start": 0, "end": 1, "labels": ["x"]},
    }
    tasks = [
        task(
            1,
            {"completed_by": 4, "was_cancelled": False, "result": [span, choices("tone", "hate")]},
            {
                "completed_by": {"id": 5, "email": "b@example.org"},
                "result": [choices("tone", "ok")],
            },
            {"completed_by": 6, "was_cancelled": True, "result": [choices("tone", "ok")]},
        ),
        task(2, {"completed_by": 4, "result": []}),
        task(3) | {"predictions": [{"result": [choices("tone", "hate")]}]},
    ]
    report = relook.import_data(save("x.json", tasks), "d")
    assert ballots() == [("t1", "4", "hate"), ("t1", "b@example.org", "ok")]
    assert stored().posts.key.tolist() == ["p1", "p2", "p3"]
    assert "cancelled or rejected (x.json record 1)" in str(report)


def test_several_questions_all_come_in_unless_one_is_chosen(save):
    file = save(
        "x.json",
        [task(1, {"completed_by": 4, "result": [choices("tone", "ok"), choices("topic", "food")]})],
    )
    assert list(relook.import_data(file, "all").questions) == ["tone", "topic"]
    relook.import_data(file, "d", label="topic")
    assert ballots() == [("t1", "4", "food")]


@pytest.mark.parametrize("name", ["min.json", "flat.csv"])
def test_label_studio_flat(save, name):
    answers = ["hate", {"choices": ["ok"]}, None]
    rows = [
        {
            "text": "a",
            "id": 1,
            "tone": answer,
            "annotator": n,
            "annotation_id": n,
            "lead_time": 1.5 * n,
        }
        for n, answer in enumerate(answers)
    ]
    if name.endswith("csv"):
        rows = (
            pd.DataFrame(rows).assign(tone=["hate", json.dumps(answers[1]), ""]).to_csv(index=False)
        )
    relook.import_data(save(name, rows), "d")
    assert ballots() == [("a", "0", "hate"), ("a", "1", "ok")]


NESTED = {
    "fields": {"text": "a"},
    "suggestions": {"tone": {"value": "hate"}},
    "responses": {
        "tone": [
            {"value": "ok", "user_id": "u1"},
            {"value": "hate", "user_id": "u2", "status": "draft"},
        ]
    },
}
FLAT = {
    "text": "a",
    "tone.suggestion": "hate",
    "tone.responses": ["ok", "hate"],
    "tone.responses.users": ["u1", "u2"],
    "tone.responses.status": ["submitted", "discarded"],
}


@pytest.mark.parametrize("record", [NESTED, FLAT])
def test_argilla(save, record):
    records = [record | {"id": "p1", "status": "completed"}]
    relook.import_data(save("x.json", records), "d")
    relook.import_data(pd.DataFrame(records), "frame")
    assert ballots() == ballots("frame") == [("a", "u1", "ok")]


def test_doccano(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        for member, labels in {"ann": ["hate"], "bob": ["ok"], "cat": []}.items():
            record = {"id": 9, "text": "a", "post_id": "p1", "label": labels, "Comments": []}
            archive.writestr(f"{member}.jsonl", json.dumps(record))
    relook.import_data(tmp_path / "x.zip", "d")
    assert ballots() == [("a", "ann", "hate"), ("a", "bob", "ok")]
    assert stored().posts.key.tolist() == ["p1"]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"label": "HATE"}, [("a", "s0", "HATE"), ("a", "s1", "not HATE")]),
        ({"accept": ["ok"]}, [("a", "s0", "ok")]),
    ],
)
def test_prodigy(save, asked, expected):
    rows = [
        {"text": "a", "meta": {"post_id": "p1"}, "_session_id": f"s{n}", "answer": answer} | asked
        for n, answer in enumerate(["accept", "reject", "ignore"])
    ]
    relook.import_data(save("x.jsonl", rows), "d")
    assert ballots() == expected and stored().posts.key.tolist() == ["p1"]


def test_mturk(save):
    content = (
        "HITId,WorkerId,AssignmentStatus,Input.post_id,Input.text,Answer.tone.label,Approve,Reject\n"
        "h,w1,Approved,p1,a,hate\nh,w2,Rejected,p1,a,ok\nh,w3,Submitted,p1,a,ok\nh,w4,Submitted,p1,a,ok,,spam\n"
    )
    relook.import_data(save("x.csv", content), "d")
    assert ballots() == [("a", "w1", "hate"), ("a", "w3", "ok")]
    assert stored().posts.key.tolist() == ["p1"]


def test_mturks_crowd_forms(save):
    row = {"WorkerId": "w", "Input.text": "a", "Answer.taskAnswers": '[{"tone": {"label": "ok"}}]'}
    relook.import_data(save("x.csv", pd.DataFrame([row]).to_csv(index=False)), "d")
    assert ballots() == [("a", "w", "ok")]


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
