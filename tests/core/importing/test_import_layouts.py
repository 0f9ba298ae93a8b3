"""The ways in which votes are laid out, and which column is which."""

import pytest
from support.data import ballots, stored

import relook

NAMED = [("one", "ann", "hate"), ("one", "bob", "ok"), ("two", "ann", "ok")]
UNNAMED = [("one", "", "hate"), ("one", "", "ok"), ("two", "", "ok")]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("text,annotator,label\none,ann,hate\ntwo,ann,ok\none,bob,ok\ntwo,bob,", {}, NAMED),
        (
            "Tweet,Rater ID,Class\none,ann,hate\ntwo,ann,ok\none,Bob,ok\none,bob,ok\none,bob,ok",
            {},
            NAMED,
        ),
        ("text,ann,bob\none,hate,ok\ntwo,ok,", {"votes": "ann,bob"}, NAMED),
        ("text,votes,annotators\none,hate;ok,ann;bob\ntwo,ok,ann", {}, NAMED),
        (
            "text,who,hate,ok\none,ann,1,0\none,bob,0,1\ntwo,ann,0,1",
            {"counts": "hate,ok", "annotator": "who"},
            NAMED,
        ),
        ("text,rater_1,label_1,rater_2,label_2\none,ann,hate,bob,ok\ntwo,,,ann,ok", {}, NAMED),
        ("text,hate,ok\none,1,1\ntwo,0,1\nTotal,1,2", {"counts": "hate,ok"}, UNNAMED),
        ("id,text,label\n1,one,hate\n1,one,ok\n2,two,ok", {}, UNNAMED),
        ("text,hate,ok\none,1,1.0\ntwo,,1", {"counts": ["hate", "ok"]}, UNNAMED),
        ('text,label,votes\none,hate,"[""hate"", ""ok""]"\ntwo,ok,"[""ok""]"', {}, UNNAMED),
        ("text,said\none,\"['hate', 'ok']\"\ntwo,\"['ok', None]\"", {"votes": "said"}, UNNAMED),
        ("text,said\none,['hate' 'ok']\ntwo,['ok']", {"votes": "said"}, UNNAMED),
        (
            "id,text,rating\n1,one,4\n1,one,1.5\n2,two,-2\n2,two,3",
            {"mapping": {3: "", "3..": "hate", "..3": "ok"}},
            UNNAMED,
        ),
    ],
)
def test_layouts(save, content, options, expected):
    relook.import_data(save("x.csv", content), "d", **options)
    assert ballots() == expected and len(stored().posts) == 2


def test_numbered_annotator_columns_outrank_the_label_that_sums_them_up(save):
    relook.import_data(save("x.csv", "text,label,Rater 1,Rater 2\none,ok,ok,hate"), "d")
    assert ballots() == [("one", "Rater 1", "ok"), ("one", "Rater 2", "hate")]
    assert relook.export("d").imported_label[0] == "ok"


def test_one_file_per_annotator_together_or_one_at_a_time(save):
    files = [save("ann.csv", "text,label\none,hate\ntwo,ok"), save("bob.csv", "text,label\none,ok")]
    assert "one annotator's: 'ann', 'bob'" in str(relook.import_data(files, "d"))
    for file in files:
        relook.import_data(file, "apart", annotator_per_file=True)
    assert ballots() == ballots("apart") == NAMED


def test_a_copy_of_a_file_is_no_second_opinion(save):
    content = "id,text,label\n" + "".join(f"{n},post {n},{n % 2}\n" for n in range(30))
    assert (
        relook.import_data([save("a.csv", content), save("a copy.csv", content)], "d").votes == 30
    )


def test_posts_and_votes_in_separate_files(save):
    posts = save("posts.csv", "id,text,lang\n1,one,en\n2,two,en")
    votes = save("votes.csv", "post_id,annotator,verdict\n1,ann,hate\n1,bob,ok\n2,ann,ok\n9,ann,ok")
    report = relook.import_data([votes, posts], "d", label="verdict")
    assert ballots() == NAMED and "no text (votes.csv line 5)" in str(report)


def test_splits_come_from_a_column_or_from_several_files_names(save):
    train, test = save("train.csv", "text,label\none,a"), save("x_test.csv", "text,label\ntwo,b")
    relook.import_data([train, test], "d")
    relook.import_data(test, "lone")
    relook.import_data(save("s.csv", "text,label,Split\na,x, TEST\nb,x,Validation"), "column")
    splits = [stored(name).posts.split.tolist() for name in ("d", "lone", "column")]
    assert splits == [["train", "test"], [""], ["test", "dev"]]


def test_context_implications_and_metadata(save):
    rows = [
        {
            "text": "sure",
            "context": "A?",
            "annotator": "ann",
            "label": "ok",
            "age": 30,
            "site": {"name": "x"},
        },
        {
            "text": "sure",
            "context": "B?",
            "annotator": "ann",
            "label": "hate",
            "age": 30,
            "site": {"name": "y"},
            "implications": ["are odd", "[they] lie"],
            "target": "Orvels",
        },
        {
            "text": "sure",
            "context": "B?",
            "annotator": "bob",
            "label": "hate",
            "age": 41,
            "site": {"name": "y"},
            "implications": "are odd",
        },
    ]
    relook.import_data(save("x.jsonl", rows), "d")
    assert relook.export("d")[["context", "site.name", "implications"]].values.tolist() == [
        ["A?", "x", []],
        ["B?", "y", ["are odd", "[they] lie"]],
    ]
    assert stored().implications[["target", "author"]].values.tolist() == [["Orvels", "ann"]] * 2
    assert "age" not in relook.export("d")
    assert relook.export("d", "votes").query("label != ''").age.tolist() == ["30", "30", "41"]


def test_a_post_repeated_for_each_implication_has_one_vote(save):
    report = relook.import_data(
        save("x.csv", "id,text,label,implication\n1,a,hate,x\n1,a,hate,y"), "d"
    )
    assert (report.posts, report.votes, report.implications) == (1, 1, 2)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("utterance,label\na,x", {}, "'utterance', 'label'.*--text COL"),
        ("tweet,comment,label\na,b,x", {}, "text could be 'tweet', 'comment'.*--text"),
        ("text,label,label\na,x,y", {}, r"label could be 'label', 'label \(3\)'"),
        ("text,toxic,insult\na,0,1", {}, "could be 'toxic', 'insult'.*--label none"),
        (
            "text,label\na,x",
            {"annotator": "who"},
            "no column 'who' for the annotator.*--annotator COL",
        ),
        ("id,text,annotator,label\n1,a,ann,x\n2,a,bob,x", {}, "may number the votes"),
        ("text,label\na,x|y\nb,\"['x', 'y']\"", {}, "several labels.*line 3.*--several-labels"),
        ("text,x,y\na,0.5,0.5", {"counts": "x,y"}, "line 2 has '0.5'"),
        ("text,votes,annotators\na,x;y,ann", {}, "line 2 lists a different number"),
        ("text,category,is_hate\na,news,1", {}, "label could be 'category', 'is_hate'"),
        ("text,who,label\na,ann,x\na,bob,x\nb,ann,x\nb,bob,y", {}, "'who' may say who voted"),
        ("id,text,label,Comments\n1,a,x#y,", {}, "several labels.*line 2"),
        ("text,label\na,x\nb,y\nc,x;y", {}, "several labels.*line 4"),
        (
            "annotation_id,annotator,lead_time,id,text,label,tone\n1,1,2,7,a,old,x\n2,2,3,7,a,old,y",
            {},
            "could be 'label', 'tone'",
        ),
        ("text,a,b\nt,1,2", {"label": "a", "votes": "b"}, "only one of"),
    ],
)
def test_a_guess_that_could_be_wrong_is_left_to_the_user(save, content, options, message):
    with pytest.raises(relook.RelookError, match=message):
        relook.import_data(save("x.csv", content), "d", **options)


@pytest.mark.parametrize(
    ("policy", "labels"), [("skip", []), ("first", ["y"]), ("combine", ["x + y"])]
)
def test_several_labels(save, policy, labels):
    relook.import_data(
        save("x.jsonl", [{"text": "a", "label": ["y", "x"]}]), "d", several_labels=policy
    )
    assert [label for *_, label in ballots()] == labels


@pytest.mark.parametrize(
    ("raw", "labels", "unlabelled"),
    [
        ([0, "", 1, None], {"0": 1, "1": 1}, 2),
        ([1, "1", 1.0, "1,0", " 1.00", "1E+00"], {"1": 6}, 0),
        (["Hate ", "hate", "hate", "hate.", "not  hate", "N/A"], {"hate": 4, "not hate": 1}, 1),
        ([True, "TRUE", "TRUE", "none"], {"TRUE": 3, "none": 1}, 0),
    ],
)
def test_one_label_however_it_is_typed(save, raw, labels, unlabelled):
    relook.import_data(
        save("x.jsonl", [{"text": f"p{n}", "label": v} for n, v in enumerate(raw)]), "d"
    )
    assert (relook.info("d")["labels"], relook.info("d")["unlabelled"]) == (labels, unlabelled)


def test_the_report_accounts_for_every_row(save):
    content = 'Title\ntext,annotator,label\n"two\nlines",ann,x\n'
    content += "b,ann,x\nb,ann,y\nb,ann,y\n,bob,x\nc,cat,\n"
    report = relook.import_data(save("x.csv", content), "d", mapping={"z": "x"})
    assert (report.rows, report.posts, report.votes) == (6, 3, 2)
    assert {note.reason: note.lines for note in report.notes} == {
        "left out, as a title above the header": [1],
        "replaced by the annotator's later vote on the post": [5],
        "merged, as the same vote is in another row": [6],
        "left out, as there is no text": [8],
        "no vote, as the label is empty": [9],
    }
    assert "No label matched the rule z=x" in str(report) and "1 annotator with no vote" in str(
        report
    )
    assert ballots() == [("b", "ann", "y"), ("two\nlines", "ann", "x")]


def test_votes_as_a_list_of_objects(save):
    votes = [{"id": n, "annotator": who, "label": label} for n, (_, who, label) in enumerate(NAMED)]
    posts = [
        {"id": 1, "text": "one", "label": "hate", "annotations": votes[:2]},
        {"id": 2, "text": "two", "label": "ok", "annotations": votes[2:]},
    ]
    relook.import_data(save("x.jsonl", posts), "d")
    assert ballots() == NAMED


def test_annotators_files_that_barely_overlap_keep_their_agreements(save):
    ann = save("ann.csv", "id,text,label\n1,a,x\n2,b,y\n3,c,y")
    assert (
        relook.import_data([ann, save("bob.csv", "id,text,label\n3,c,y\n4,d,x\n5,e,x")], "d").votes
        == 6
    )
    assert relook.import_data(ann, "d").new_votes == 0
    with pytest.raises(relook.RelookError, match=r"names nobody.*--annotator-per-file"):
        relook.import_data(save("cat.csv", "id,text,label\n1,a,y"), "d")
