"""Annotation tools' exports, recognised without flags."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from support.data import ballots, stored

import relook
from relook.core.importing.opening import open_sources
from relook.core.importing.options import Options

EXPORTS = Path(__file__).parent / "exports"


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


def opened(source):
    (one,) = open_sources([source], Options())
    return one.table


USER = "00000000-0000-0000-0000-000000000001"
HAT, HOME = "Nice hat", "Go home, all of you"
LABEL_STUDIO = ["label_studio.json", "label_studio_flat.json", "label_studio_flat.csv"]


@pytest.mark.parametrize("name", LABEL_STUDIO)
def test_label_studios_formats_give_the_same_latest_answers(name):
    answers = {
        "tone": ["rude", "fine", "fine"],
        "harm": ["5", "3", "1"],
        "topic": ["People/origin", "People/origin", "People/looks"],
    }
    for question, labels in answers.items():
        report = relook.import_data(EXPORTS / name, question, label=question)
        assert ballots(question) == list(zip([HOME, HOME, HAT], "121", labels, strict=True))
    assert "cannot read the answers to 'words" in str(report)
    table = opened(EXPORTS / name)
    asked = {"answer.tone", "answer.harm", "answer.topic", "answer.kinds"}
    assert set(table.cells.filter(like="answer.")) == asked and table.ratings == ["answer.harm"]
    kinds = ["", '["insult", "threat"]', '["insult"]', "[]", "[]"]
    assert sorted(table.cells["answer.kinds"]) == kinds


def test_label_studios_storage_is_one_table_with_the_latest_answer(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        for member, label, day in [("9", "ok", 3), ("10.json", "hate", 2), ("11.json", "spam", 1)]:
            who = {"id": 1, "email": f"{'b' if label == 'spam' else 'a'}@example.org"}
            said = {"id": day, "result": [choices("tone", label)], "completed_by": who}
            when = {"updated_at": f"2026-01-0{day}T09:00:00Z"}
            archive.writestr(member, json.dumps(said | when | {"task": task(1)}))
    report = relook.import_data(tmp_path / "x.zip", "d")
    assert ballots() == [("t1", "a@example.org", "ok"), ("t1", "b@example.org", "spam")]
    assert "(x.zip file 10)" in str(report)


def test_answers_that_cannot_be_read_are_named_and_no_field_takes_their_place(save):
    span = {"from_name": "words", "type": "labels", "value": {"start": 0, "labels": ["x"]}}
    one = task(1, {"completed_by": 4, "result": [span]})
    file = save("x.json", [one | {"data": {"text": "a", "label": "old"}}])
    with pytest.raises(relook.RelookError, match=r"answers to 'words \(labels\)'.*--label none"):
        relook.import_data(file, "d")
    assert relook.import_data(file, "d", label="none").posts == 1


def flat_export(save, name, tasks):
    """From each task's data and its annotators' answers, laid out as Label Studio does."""
    rows = [
        {"text": f"t{number}", **data, "id": number, **(said or {})}
        | dict.fromkeys(["annotator", "annotation_id", "lead_time"], None if said is None else who)
        for number, (data, answers) in enumerate(tasks)
        for who, said in enumerate(answers or [None], 1)
    ]
    table = pd.DataFrame(rows, dtype=object).sort_index(axis=1)
    return save(name, table.to_csv(index=False) if name.endswith("csv") else rows)


@pytest.mark.parametrize("name", ["min.json", "flat.csv"])
@pytest.mark.parametrize("unannotated", [0, 1])
def test_a_tasks_old_label_does_not_pass_for_the_answer(save, name, unannotated):
    said = ["rude", "fine", "fine"]
    tasks = [({"label": "old"}, [{"tone": tone}]) for tone in said]
    file = flat_export(save, name, tasks + [({"label": "old"}, [])] * unannotated)
    with pytest.raises(relook.RelookError, match=r"could be 'label', 'tone'.*--label"):
        relook.import_data(file, "d")
    relook.import_data(file, "d", label="tone")
    assert [label for *_, label in ballots()] == said


@pytest.mark.parametrize(("name", "unannotated"), [("min.json", 0), ("flat.csv", 1)])
def test_a_field_is_not_taken_for_a_missing_answer_of_its_name(save, name, unannotated):
    tasks = [({"tone": "fine"}, [{"tone": "rude"}, {}]), *[({"tone": "fine"}, [])] * unannotated]
    relook.import_data(pd.DataFrame({"text": ["a"], "tone": ["fine"]}), "known", label="tone")
    for dataset in ("d", "known"):
        with pytest.raises(relook.RelookError, match=r"'tone' is a field of the tasks.*full JSON"):
            relook.import_data(flat_export(save, name, tasks), dataset)


@pytest.mark.parametrize(("name", "unannotated"), [("min.json", 0), ("flat.csv", 1)])
def test_a_known_field_is_no_rival_of_the_answer(save, name, unannotated):
    tasks = [({"site": site}, [{"label": "ok"}]) for site in "aab"]
    relook.import_data(flat_export(save, name, tasks + [({"site": "a"}, [])] * unannotated), "d")
    assert [label for *_, label in ballots()] == ["ok"] * 3


@pytest.mark.parametrize("name", ["argilla_flat.json", "argilla_flat.parquet"])
def test_argilla(name):
    report = relook.import_data(EXPORTS / name, "d", label="tone")
    assert ballots() == [(HOME, USER, "rude"), (HAT, USER, "fine")]
    assert "cannot read the answers to 'words'" in str(report)
    table = opened(EXPORTS / name)
    assert table.ratings == ["answer.harm"]
    assert table.cells["answer.kinds"].tolist() == ["[]", "", '["insult", "threat"]', "", ""]


def test_argillas_nested_export_does_not_tell_votes_from_drafts():
    with pytest.raises(relook.RelookError, match=r"cannot tell votes from drafts.*flatten=True"):
        relook.import_data(EXPORTS / "argilla_nested.json", "d", label="tone")


def test_hugging_faces_classes_have_their_names():
    relook.import_data(EXPORTS / "datasets.parquet", "d", label="label")
    assert ballots() == [(HOME, "", "rude"), (HAT, "", "fine")] and len(stored().posts) == 3
    relook.import_data(EXPORTS / "datasets.parquet", "panel", votes="panel")
    assert ballots("panel") == [
        *[(HOME, "a", "rude"), (HOME, "b", "rude"), (HAT, "a", "fine"), (HAT, "b", "rude")],
        ("Rain again", "a", "fine"),
    ]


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


def test_prodigys_empty_choice_is_an_answer_and_the_latest_counts(save):
    shown = {"text": "a", "options": [{"id": "HATE"}, {"id": "SPAM"}], "answer": "accept"}
    said = [("ann", [], 100), ("ann", ["SPAM"], 99), ("bob", ["HATE"], 5)]
    rows = [shown | {"_session_id": s, "accept": a, "_timestamp": t} for s, a, t in said]
    relook.import_data(save("x.jsonl", rows), "d")
    assert ballots() == [("a", "ann", "none of these"), ("a", "bob", "HATE")]


def test_mturks_buttons_are_one_question_and_the_latest_counts(save):
    content = (
        "WorkerId,SubmitTime,Input.text,Answer.tone.hate,Answer.tone.ok\n"
        "w1,Fri Oct 14 20:25:02 PDT 2016,a,true,false\n"
        "w2,Wed Sep 14 20:25:02 PDT 2016,a,false,true\n"
        "w1,Wed Sep 14 20:25:02 PDT 2016,a,false,true\n"
    )
    relook.import_data(save("x.csv", content), "d")
    assert ballots() == [("a", "w1", "hate"), ("a", "w2", "ok")]


@pytest.mark.parametrize("named", [{}, {"text": "INPUT:text", "label": "OUTPUT:label"}])
def test_toloka(save, named):
    content = (
        "INPUT:text\tINPUT:label\tOUTPUT:label\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "a\told\tok\tw1\tAPPROVED\n\na\told\thate\tw2\tREJECTED\n"
    )
    relook.import_data(save("x.tsv", content), "d", **named)
    assert ballots() == [("a", "w1", "ok")]


def test_ground_truth(save):
    rows = [
        {"source": "a", "job": 1, "job-metadata": {"class-name": "ok", "human-annotated": "yes"}},
        {"source": "b", "job": 1, "job-metadata": {"class-name": "ok", "human-annotated": "no"}},
        {"source": "c", "job": [0], "job-metadata": {"class-map": {"0": "hate"}}},
        {"source": "d", "job-metadata": {"failure-reason": "expired"}},
    ]
    relook.import_data(save("output.manifest", "\n".join(map(json.dumps, rows))), "d")
    assert ballots() == [("a", "", "ok"), ("c", "", "hate")] and len(stored().posts) == 4


def test_qualtrics_further_headers_and_previews_are_no_votes(save):
    names = ["StartDate", "Status", "ResponseId", "text", "Q1"]
    rows = [
        ["Start Date", "Response Type", "Response ID", "text", "How does this post sound to you?"],
        [json.dumps({"ImportId": name}) for name in names],
        ["Monday", "Survey Preview", "R_1", "a", "hate"],
        ["Monday", "IP Address", "R_2", "b", "ok"],
    ]
    content = pd.DataFrame(rows, columns=names).to_csv(index=False)
    assert relook.import_data(save("x.csv", content), "d", label="Q1").posts == 2
    assert ballots() == [("b", "", "ok")]


def chat(*words):
    roles = ["system", "user", "assistant", "user", "assistant"]
    return {"messages": [{"role": r, "content": w} for r, w in zip(roles, words, strict=False)]}


def test_a_chats_short_reply_is_the_label_of_the_turn_before_it(save):
    rows = [chat("Judge it", "a", "ok"), chat("Judge it", "a", "ok", "b", "hate"), chat("Hi", "c")]
    relook.import_data(save("x.jsonl", rows), "d")
    assert ballots() == [("a", "", "ok"), ("b", "", "hate")]
    assert stored().posts.context.tolist() == ["", "user: a\nassistant: ok", ""]


def test_a_chat_with_a_label_of_its_own_is_the_post(save):
    relook.import_data(save("x.jsonl", [chat("Help", "Hello", "Go away") | {"label": "rude"}]), "d")
    assert ballots() == [("user: Hello\nassistant: Go away", "", "rude")]
