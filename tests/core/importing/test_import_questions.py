"""How columns become questions of each kind, in a new dataset and in one that has some."""

import pandas as pd
import pytest
from support.tables import assembled, by_question, csv, stored_answers
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core.dataset.corpus import Existing
from relook.core.dataset.questions import NONE, Question

WIDE = (
    "id,text,annotator,rude,topic,heat\n1,one,ann,yes,food,10\n1,one,bo,no,food;bus,2\n"
    "2,two,ann,no,,2.0\n2,two,bo,no,none,1"
)
TICKS = (
    "text,heat.1,heat.-1,heat.-2,kind.food,kind.bus,aim_you,aim_them\n"
    "one,1,0,0,0,0,0,0\ntwo,0,0,1,1,1,0,1\nthree,0,1,0,,,1,0"
)


def kinds(report):
    return {name: one["kind"] for name, one in report.questions.items()}


def test_questions_come_in_the_order_typed_with_their_kinds(save):
    flags = "--label rude --ordered heat --label topic --several-labels keep"
    result = CliRunner().invoke(
        app, ["import", str(save("x.csv", WIDE)), "--dataset", "d", *flags.split()]
    )
    assert list(stored_answers().items()) == [
        ("rude", ["yes", "no", "no", "no"]),
        ("heat", ["10", "2", "2", "1"]),
        ("topic", ["food", "bus\nfood", NONE]),
    ]
    assert "Votes on heat (ordered): 1 for 1, 2 for 2, 1 for 10\n" in result.output
    assert "(several answers): 1 for bus, 2 for food, 1 for none of these" in result.output
    report = relook.import_data(csv(WIDE), "e", ordered="heat", label=["rude"], dry_run=True)
    assert list(kinds(report).items()) == [("heat", "ordered"), ("rude", "choice")]
    assert report.labels == {"1": 1, "2": 2, "10": 1}


def test_columns_of_ticks_are_one_question():
    corpus, report = assembled(
        TICKS, label=["kind", "aim"], ordered={"heat": []}, several_labels="keep"
    )
    assert by_question(corpus) == {
        "kind": [NONE, "bus\nfood"],
        "aim": ["them", "you"],
        "heat": ["1", "-2", "-1"],
    }
    assert kinds(report) == {"kind": "several", "aim": "choice", "heat": "ordered"}
    assert set(corpus.posts.metadata) == {""}


@pytest.mark.parametrize(
    "content",
    [
        "text,Kind [food],Kind [bus]\na,x,\nb,,\nc,x,X",
        "text,kind: food,kind: bus\na,TRUE,FALSE\nb,FALSE,FALSE\nc,TRUE,TRUE",
        "text,kind_food,kind_bus\na,food,\nb,,\nc,food,bus",
        "text,label\na,['food']\nb,[]\nc,\"['food', 'bus']\"\nd,",
        'text,label\na, food\nb,None of the above\nc,"food, bus"\nd,N/A',
        "text,label\na,food\nb,none of these\nc,bus; food",
        "text,label\na,\"('food',)\"\nb,()\nc,\"('food', 'bus')\"",
        'text,label\na,[food]\nb,[]\nc,"[food, bus]"',
    ],
)
def test_several_answers_however_they_are_written(content):
    name = "label" if content.startswith("text,label") else "kind"
    corpus, _ = assembled(content, label=name, several_labels="keep")
    assert corpus.votes.label.tolist() == ["food", NONE, "bus\nfood"]


def test_a_comma_stays_in_an_option_where_another_mark_separates():
    corpus, _ = assembled('text,label\na,"threat, violence; spam"\nb,spam', several_labels="keep")
    assert corpus.votes.label.tolist() == ["spam\nthreat, violence", "spam"]


def test_the_limit_counts_options_and_not_their_combinations():
    cells = [";".join(f"o{bit}" for bit in range(11) if n >> bit & 1) for n in range(1, 2048)]
    content = "text,label\n" + "".join(f"post {n},{cell}\n" for n, cell in enumerate(cells))
    assert set(assembled(content, several_labels="keep")[1].labels.values()) == {1024}


@pytest.mark.parametrize(
    ("content", "options", "name"),
    [
        ("text,heat\na,HIGH\nb,low", {"ordered": "heat=low,mid,high"}, "heat"),
        (
            "text,x,y\na,high,low",
            {"votes": "x,y", "ordered": {"x": ["low", "mid", "high"]}},
            "label",
        ),
        ("text,low,high\na,1,1", {"counts": "low,high", "ordered": "label=low,mid,high"}, "label"),
        ("text,rater_1,rater_2\na,high,low", {"ordered": ["heat=low,mid,high"]}, "heat"),
    ],
)
def test_a_scale_of_words(content, options, name):
    report = relook.import_data(csv(content), "d", dry_run=True, **options)
    assert report.questions == {
        name: {"kind": "ordered", "votes": 2, "labels": {"low": 1, "mid": 0, "high": 1}}
    }


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,heat\na,1\nb,low", {"ordered": {"heat": []}}, "line 3.*'low'.*heat=LOW,...,HIGH"),
        ("text,heat\na,mid", {"ordered": {"heat": ["low", "high"]}}, "'mid', which is not on its"),
        ("text,heat\na,low", {"ordered": {"heat": ["low", "Low"]}}, "each once"),
        ("text,label\na,1", {"ordered": {"haet": []}}, "is named 'haet'"),
        ("text,k.a,k.b\nt,1,3", {"label": "k"}, "'3' under 'k.b'.*--counts"),
        ("text,k.a,k.b\nt,1,1", {"label": "k"}, "several labels.*keep"),
        (WIDE, {"label": ["rude", "heat"], "question": "q"}, "Only one column can answer 'q'"),
        ("text,q,label\na,,x", {"question_column": "q"}, "line 2 has an answer, but no question"),
    ],
)
def test_what_does_not_fit_a_question_is_refused(content, options, message):
    with pytest.raises(relook.RelookError, match=message):
        assembled(content, **options)


def test_numbers_are_proposed_as_ratings_and_never_taken_for_them():
    _, report = assembled(WIDE, label="heat")
    assert kinds(report) == {"heat": "choice"} and "--ordered heat" in str(report)
    assert "--ordered" not in str(assembled("text,label\na,0\nb,1")[1])


def test_a_layouts_classes_and_an_aimed_rule_keep_to_their_question():
    content = (
        "post,WorkerId,offensiveYN,intentYN,sexYN,targetMinority,targetStereotype\n"
        "a,1,1.0,1.0,1.0,,x\na,1,1.0,1.0,1.0,,y\na,2,0.0,0.33,0.5,,"
    )
    asked = {"label": ["offensiveYN", "sexYN"], "ordered": {"intentYN": []}}
    assert by_question(assembled(content, mapping={"sexYN:0.5..": "lewd"}, **asked)[0]) == {
        "offensiveYN": ["offensive", "not_offensive"],
        "sexYN": ["lewd", "lewd"],
        "intentYN": ["1", "0.33"],
    }
    assert by_question(assembled(content, ordered={"offensiveYN": []})[0]) == {
        "offensiveYN": ["1", "0"]
    }
    assert "--label intentYN" in str(assembled(content)[1])


def test_a_tools_questions_all_come_in_but_not_its_text_boxes():
    content = "WorkerId,Input.text,Answer.tone,Answer.why,Answer.spam\n"
    content += "w,a,ok,it reads like a joke,no\nw,b,rude,there is a slur in it,no"
    corpus, report = assembled(content)
    assert by_question(corpus) == {"tone": ["ok", "rude"], "spam": ["no", "no"]}
    assert "no choices: 'why'" in str(report)


def test_rows_that_name_their_question():
    rows = [
        ("1", "rude", "yes"),
        ("1", "kind", '["a, b", "c"]'),
        ("2", "rude", "no"),
        ("2", "kind", "[]"),
        ("3", "", ""),
    ]
    table = pd.DataFrame(rows, columns=["id", "question", "label"])
    table = table.assign(text="post " + table.id, annotator="ann")
    assert kinds(relook.import_data(table, "d")) == {"rude": "choice", "kind": "several"}
    relook.import_data(table[:1].assign(annotator="bo"), "d")
    assert stored_answers() == {"rude": ["yes", "yes", "no"], "kind": ["a, b\nc", NONE]}
    prompt = "id,text,question,annotator,label\n1,a,Rude?,ann,yes\n2,b,Rude?,ann,no"
    assert list(by_question(assembled(prompt)[0])) == ["label"]


def test_later_files_are_read_by_the_stored_questions_with_no_flag():
    relook.import_data(csv(TICKS), "d", ordered="heat", label="kind", several_labels="keep")
    later = csv("Kind,text,heat\nbus;food,four,-1\nbus,five,")
    assert kinds(relook.import_data(later, "d")) == {"heat": "ordered", "kind": "several"}
    relook.import_data(csv(TICKS.splitlines()[0] + "\nsix,1,0,0,0,0,0,0"), "d")
    assert stored_answers() == {
        "heat": ["1", "-2", "-1", "-1", "1"],
        "kind": [NONE, "bus\nfood", "bus\nfood", "bus", NONE],
    }
    with pytest.raises(relook.RelookError, match="on 'kind', has the label 'tram'"):
        relook.import_data(csv("text,kind\nseven,bus;tram"), "d")
    with pytest.raises(relook.RelookError, match=r"questions 'heat', 'kind'.*--question NAME"):
        relook.import_data(csv("text,label\nseven,bus"), "d")
    assert list(
        relook.import_data(csv("text,label\nseven,bus"), "d", question="KIND").questions
    ) == ["kind"]


def sheet(**columns):
    return pd.DataFrame(
        {"id": list("123"), "text": list("abc"), "annotator": "ann"}
        | {k: v.split() for k, v in columns.items()}
    )


@pytest.mark.parametrize(
    ("later", "options", "expected"),
    [
        ({"label": "yes no yes"}, {}, {"rude": "yes no yes"}),
        ({"rude": "no yes yes"}, {}, {"rude": "no yes yes"}),
        ({"spam": "no yes yes"}, {"label": "spam", "question": "rude"}, {"rude": "no yes yes"}),
        ({"label": "no yes yes"}, {"question": "spam"}, {"spam": "no yes yes"}),
        ({"rude": "yes no no", "spam": "no yes no"}, {"label": "spam"}, {"spam": "no yes no"}),
        ({"topic": "bus bus food"}, {"label": "topic"}, {"topic": "bus bus food"}),
    ],
)
def test_which_question_a_lone_column_answers(later, options, expected):
    relook.import_data(sheet(rude="yes no no"), "d", label="rude")
    relook.import_data(sheet(**later), "d", **options)
    assert {name: " ".join(votes) for name, votes in stored_answers().items()} == {
        "rude": "yes no no"
    } | expected


@pytest.mark.parametrize(("column", "options"), [("spam", {"label": "spam"}), ("class", {})])
def test_one_questions_answers_never_silently_replace_anothers(column, options):
    relook.import_data(sheet(rude="yes no no"), "d", label="rude")
    with pytest.raises(relook.RelookError, match=r"replace 2 stored votes.*--question rude"):
        relook.import_data(sheet(**{column: "no yes no"}), "d", **options)
    assert stored_answers() == {"rude": ["yes", "no", "no"]}


def test_a_remembered_rule_keeps_to_its_question():
    both = sheet(rude="1 0 0", spam="0 1 0", long="1 1 0")
    relook.import_data(both, "d", label="rude", mapping={0: "kind", 1: "rude"})
    relook.import_data(both, "d", label="spam", mapping={0: "ham", 1: "spam"})
    relook.import_data(both, "d", label="long")
    relook.import_data(both[:1].assign(annotator="bo"), "d")
    assert stored_answers() == {
        "rude": ["rude", "rude", "kind", "kind"],
        "spam": ["ham", "ham", "spam", "ham"],
        "long": ["1", "1", "1", "0"],
    }


def test_an_export_with_further_questions_comes_back_as_it_went():
    table = pd.DataFrame({"id": ["1", "2"], "text": ["a", "b"], "rude": ["yes", "no"]})
    table["kind"] = ["bus; food", NONE]
    relook.import_data(table, "d", label=["rude", "kind"], several_labels="keep")
    ours = "original_label kind_original kind_tied kind_status kind_votes_bus kind_share_bus"
    export = table.rename(columns={"rude": "label"}).assign(**dict.fromkeys(ours.split(), "0"))
    assert relook.import_data(export, "d").effects == "nothing"


def test_a_further_annotators_column_is_still_the_same_question():
    relook.import_data(csv("id,text,ann,bo\n1,a,x,y\n2,b,x,y"), "d", votes="ann,bo")
    later = csv("id,text,ann,bo,cy\n1,a,y,y,y\n2,b,y,y,x")
    assert relook.import_data(later, "d", votes="ann,bo,cy").replaced_votes == 2


def test_a_named_question_can_be_ordered_by_that_name():
    asked = {"label": "heat", "question": "anger", "ordered": {"anger": []}}
    assert kinds(assembled(WIDE, **asked)[1]) == {"anger": "ordered"}


@pytest.mark.parametrize(
    ("label", "questions"),
    [("rude", ["label"]), ("spam", ["spam"]), (["spam", "rude"], ["spam", "label"])],
)
def test_a_question_named_label_is_known_by_the_column_that_it_came_from(label, questions):
    reading = {"headers": [["rude", "spam", "text"]], "options": {"columns": {"label": "rude"}}}
    existing = Existing(questions={Question(): ["no", "yes"]}, readings=[reading])
    _, report = assembled("text,rude,spam\na,yes,no", existing=existing, label=label)
    assert list(report.questions) == questions and not report.assumed


@pytest.mark.parametrize(
    ("table", "options", "labels"),
    [
        (
            "text,annotator_1,annotator_2,annotator_n\none,1,2,2\ntwo,1,1,2",
            {},
            {"label": {"1": 3, "2": 1}},
        ),
        (
            'text,rude,kinds\none,"Yes, clearly",a;b\ntwo,"Yes, somewhat",a\nthree,No,b',
            {"label": ["rude", "kinds"], "several_labels": "keep"},
            {"rude": {"No": 1, "Yes, clearly": 1, "Yes, somewhat": 1}, "kinds": {"a": 2, "b": 2}},
        ),
        (
            'text,label\none,"Insult, Race (skin, origin)"\ntwo,Insult',
            {"several_labels": "keep"},
            {"label": {"Insult": 2, "Race (skin, origin)": 1}},
        ),
        (
            "id,text,question,label\n1,one,rude,yes\n1,one,lewd,no\n2,two,rude,no\n2,two,lewd,no",
            {},
            {"rude": {"no": 1, "yes": 1}, "lewd": {"no": 2}},
        ),
        (
            "text,s\none,-\ntwo,--\nthree,+",
            {"ordered": {"s": ["--", "-", "0", "+"]}},
            {"s": {"--": 1, "-": 1, "0": 0, "+": 1}},
        ),
    ],
)
def test_labels_and_columns_that_look_like_something_else(save, table, options, labels):
    report = relook.import_data(save("x.csv", table), "d", **options)
    assert {name: one["labels"] for name, one in report.questions.items()} == labels


@pytest.mark.parametrize(
    ("table", "options", "cure"),
    [
        ("text,rude_1,rude_2\none,yes,no\ntwo,no,no", {"label": "rude"}, "people's votes"),
        (
            "id,text,aspect,label\n1,one,rude,yes\n1,one,lewd,no\n2,two,rude,no\n2,two,lewd,yes",
            {},
            "different questions",
        ),
    ],
)
def test_answers_that_could_be_read_two_ways_are_asked_about(save, table, options, cure):
    with pytest.raises(relook.RelookError, match=cure):
        relook.import_data(save("x.csv", table), "d", **options)


def test_an_empty_list_makes_several_answers_beside_another_question(save):
    table = 'text,rude,tags\none,yes,"[""a""]"\ntwo,no,[]'
    report = relook.import_data(
        save("x.csv", table), "d", label=["rude", "tags"], several_labels="keep"
    )
    assert report.questions["tags"] == {
        "kind": "several",
        "votes": 2,
        "labels": {"a": 1},
        "none": 1,
    }
