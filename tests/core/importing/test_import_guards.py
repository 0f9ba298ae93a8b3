"""Files that would be misread without a word: each is read rightly or asked about."""

import json

import pytest
from support.tables import assembled, csv

import relook


def rows(header, *lines):
    return "\n".join([header, *lines])


def labelled(*labels):
    return rows("text,label", *(f'post {n},"{label}"' for n, label in enumerate(labels)))


SHARES = rows("text,is_spam", *(f"post {n},{n / 41:.3f}" for n in range(40)))
PAIRS = rows(
    "pair,annotator,text,label",
    *(f"{n},{who},post {n // 2},{'xy'[n % 2]}" for n in range(4) for who in ("ann", "bo")),
)
ASKED = [
    f"{n},post {n},{q},{a[n % 2]}" for n in range(4) for q, a in (("rude", "yn"), ("kind", "ab"))
]
NAMED = rows("text,rater_1,tone_1,rater_2,tone_2", "a,ann,x,bo,y", "b,bo,x,cy,x")
FLAT = rows(
    "annotation_id,annotator,lead_time,id,text,site,summary",
    *(f"{n},1,2,{n},post {n},{'xy'[n % 2]},it says {n}" for n in range(40)),
)
SPANS = {"completed_by": 1, "result": []}
TASKS = json.dumps([{"id": 1, "data": {"text": "a", "label": "old"}, "annotations": [SPANS]}])


@pytest.mark.parametrize(
    ("files", "options", "message", "cure", "tally"),
    [
        ([SHARES], {}, "could be 'is_spam'.*--label none", {"label": "none"}, {}),
        (
            ["text,label,verdict\na,,x"],
            {},
            "'label' is empty.*'verdict'",
            {"label": "verdict"},
            {"x": 1},
        ),
        (
            [csv(TASKS, "x.json")],
            {},
            "such as 'label', are no answers",
            {"label": "label"},
            {"old": 1},
        ),
        (
            ["id,ref,text\n1,7,a", csv("id,ref,label\n2,7,x", "y.csv")],
            {},
            "No row of y.csv.*such as '2'.*such as '1'.*--id COL",
            {"id": "ref"},
            {"x": 1},
        ),
        ([FLAT], {}, "could be 'site'", {"label": "site"}, {"x": 20, "y": 20}),
        ([PAIRS], {}, "4 rows.*differ in 'pair'", {"id": "pair"}, {"x": 4, "y": 4}),
        ([PAIRS], {}, "--merge-repeats", {"merge_repeats": True}, {"y": 4}),
        (
            [rows("id,text,field,ann", *ASKED)],
            {"votes": "ann"},
            "differ in 'field'.*--question-column COL",
            {"question_column": "field"},
            {"n": 2, "y": 2},
        ),
        (
            [rows("id,text,field,label", *ASKED)],
            {},
            "a row for each value of 'field'",
            {"question_column": "field"},
            {"n": 2, "y": 2},
        ),
        (
            [
                "id,text,annotator,class\n1,a,ann,x\n2,b,ann,y",
                csv("id,text,annotator,sentiment\n1,a,ann,p\n2,b,ann,q", "y.csv"),
            ],
            {},
            "differently under 'class', 'sentiment'",
            {"label": ["class", "sentiment"]},
            {"x": 1, "y": 1},
        ),
        (
            [rows("text,ann,bo", "Name,Kim,Lee", *(f"post {n},x,y" for n in range(5)))],
            {"votes": "ann,bo"},
            "line 2 has 'Kim', 'Lee' as votes",
            {"mapping": {"Kim": "", "Lee": ""}},
            {"x": 5, "y": 5},
        ),
        (
            [
                rows(
                    "text,coder_1,coder_2,first,second", *(f"post {n},ann,bo,x,x" for n in range(8))
                )
            ],
            {},
            "never agree",
            {"votes": "first,second", "annotator": "coder_1,coder_2"},
            {"x": 16},
        ),
        (
            [labelled("x", "['x', 'y")],
            {},
            "scraps of a list",
            {"mapping": {"['x', 'y": "y"}},
            {"x": 1, "y": 1},
        ),
    ],
)
def test_it_asks_and_the_cure_works(files, options, message, cure, tally):
    with pytest.raises(relook.RelookError, match=message):
        assembled(*files, **options)
    assert assembled(*files, **options | cure)[1].labels == tally


@pytest.mark.parametrize(
    ("labels", "combined"),
    [
        (["3", "7", "3,7"], "3 + 7"),
        (["3", "3,7,9"], "3 + 7 + 9"),
        (["bus", "tram\nbus"], "bus + tram"),
        (["tram#bus", "bus#tram"], "bus + tram"),
        (["bus", "bus|tram"], "bus + tram"),
        (["bus", "car", "bus, car", "bus, tram"], "bus + tram"),
    ],
)
def test_a_list_is_never_glued_into_a_label(labels, combined):
    with pytest.raises(relook.RelookError, match="several labels"):
        assembled(labelled(*labels))
    assert (
        assembled(labelled(*labels), several_labels="combine")[0].votes.label.iloc[-1] == combined
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["0", "1", "0,25", "0,5"], ["0", "1", "0.25", "0.5"]),
        (["1", "2", "5", "1,5", "2,5"], ["1", "2", "5", "1.5", "2.5"]),
        (["Yes", "Yes, clearly", "No, hardly"], None),
        (["hate|race", "hate|faith", "C#", "#tag", "(none)", ":)"], None),
        (["None", "mild"], None),
        (["None", "1", "2"], ["1", "2"]),
    ],
)
def test_a_label_is_never_taken_for_a_list(labels, expected):
    assert assembled(labelled(*labels))[0].votes.label.tolist() == (expected or labels)


@pytest.mark.parametrize(
    ("voters", "others"),
    [
        ([f"Rater {letter}" for letter in "ABCDEFG"], ["Raters"]),
        (["Rater 1", "Rater 2", "Rater 3 (Kim)", "Rater Lee"], ["Rater 1 confidence"]),
        (["Coder 1 (Kim)", "Coder 2 - Lee"], ["Coder 1 (notes)", "Kim"]),
    ],
)
def test_no_annotators_column_is_dropped_without_a_word(voters, others):
    names = voters + others
    corpus, report = assembled(rows(",".join(["text", *names]), "a" + ",x" * len(names)))
    assert corpus.votes.annotator.tolist() == voters
    assert all(repr(name) in str(report) for name in others)


@pytest.mark.parametrize(
    "options", [{}, {"votes": "tone_1,tone_2", "annotator": "rater_1,rater_2"}]
)
def test_a_column_of_names_beside_each_column_of_votes(options):
    votes = assembled(NAMED, **options)[0].votes
    assert (votes.annotator + " " + votes.label).tolist() == ["ann x", "bo y", "bo x", "cy x"]


def test_files_join_on_ids_that_have_different_names():
    corpus, _ = assembled("id,text\n7,a", csv("ref,label\n7,x", "y.csv"), id="ref")
    assert corpus.votes[["key", "label"]].values.tolist() == [["7", "x"]]


def test_a_log_of_revisions_is_no_reason_to_ask():
    lines = [f"post {n % 3},ann,{'xy'[n // 3]},2030-01-0{n + 1}" for n in range(6)]
    assert assembled(rows("text,annotator,label,when", *lines))[1].labels == {"y": 3}


def test_a_form_with_a_column_for_each_post_is_named():
    header = ",".join(["Name", *(f"Is it rude? [post number {n}]" for n in range(3))])
    with pytest.raises(relook.RelookError, match=r"a column for each post.*Transpose"):
        assembled(rows(header, "ann,yes,no,no", "bo,no,no,no"))
