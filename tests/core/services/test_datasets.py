"""Adding to a dataset, exporting it, and renaming and deleting it."""

import itertools
import json

import pandas as pd
import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st
from support import plans
from support.data import ballots, first_posts, stored

import relook
from relook.core.exporting import formats
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.store import runs, tables
from relook.jobs.supervisor import run_and_wait

names = (f"d{number}" for number in itertools.count())


@pytest.mark.databases
def test_adding_merges_and_an_old_file_changes_nothing(save):
    first = save("1.csv", "id,text,annotator,label\n1,one,ann,hate\n2,two,ann,ok")
    second = save(
        "2.csv",
        "id,text,annotator,label\n1,one,Ann,OK\n2,two,ann,ok\n2,two,bob,Hate\n3,three,bob,spam",
    )
    relook.import_data(first, "d")
    report = relook.import_data(second, "d", new_labels=True)
    assert (report.new_posts, report.new_votes, report.replaced_votes) == (1, 3, 1)
    for again in (first, second):
        assert "New to the dataset: nothing" in str(relook.import_data(again, "d"))
    assert ballots() == [
        ("one", "ann", "ok"),
        ("three", "bob", "spam"),
        ("two", "ann", "ok"),
        ("two", "bob", "hate"),
    ]
    assert len(relook.batches("d")) == 2


@pytest.mark.databases
def test_a_few_rows_merge_into_a_larger_dataset_beside_another():
    rows = pd.DataFrame({"id": range(20), "text": [f"t{n}" for n in range(20)], "annotator": "ann"})
    for name in ("d", "other"):
        relook.import_data(rows.assign(label="ok"), name)
    few = rows[rows.id.isin([3, 7, 19])].replace({"id": {19: 99}})
    report = relook.import_data(few.assign(label=["ok", "hate", "hate"]), "d")
    assert (report.new_posts, report.new_votes) == (1, 2) and "under another id" in str(report)
    labels = relook.export("d").set_index("id").label
    assert labels.index[labels == "hate"].tolist() == ["7", "99"]


@pytest.mark.databases
def test_a_growing_tally_adds_only_the_new_votes(save):
    relook.import_data(save("1.csv", "id,text,a,b\n1,one,1,0\n2,two,2,1"), "d", counts="a,b")
    relook.import_data(save("2.csv", "id,text,a,b\n1,one,2,1\n2,two,2,2"), "d", counts="a,b")
    assert stored().counts.values.tolist() == [[2, 1], [2, 2]]


def test_rows_without_ids_stay_apart_and_keep_their_ids_in_any_order(save):
    rows = ["same,hate", "same,ok", "same,ok", "other,ok"]
    relook.import_data(save("1.csv", "\n".join(["text,label", *rows])), "d")
    report = relook.import_data(save("2.csv", "\n".join(["text,label", *rows[::-1]])), "d")
    assert (report.posts, report.new_posts, report.new_votes) == (4, 0, 0)


@pytest.mark.parametrize(
    "again",
    [
        "It’s  a café thing ",
        "Itâ€™s a cafÃ© thing",
        "It?s a caf? thing",
        "RT @x: It’s a café thing",
    ],
)
def test_a_slightly_different_text_keeps_the_first(again):
    relook.import_data(pd.DataFrame({"id": ["1"], "text": ["It’s a café thing"]}), "d")
    report = relook.import_data(pd.DataFrame({"id": ["1"], "text": [again], "label": "ok"}), "d")
    assert ballots() == [("It’s a café thing", "", "ok")] and "first text is kept" in str(report)


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("I like them", "I hate them"),
        ("good 🙂", "good 😡"),
        ("мир?", "война"),
        ("no", "I would never say no"),
    ],
)
def test_another_text_under_the_same_id_is_refused(first, again):
    relook.import_data(pd.DataFrame({"id": ["1"], "text": [first]}), "d")
    with pytest.raises(relook.RelookError, match="row 2 gives the id '1'"):
        relook.import_data(pd.DataFrame({"id": ["2", "1"], "text": ["new", again]}), "d")
    assert stored().posts.text.tolist() == [first]


def test_an_answered_relabel_queue_adds_votes(save):
    relook.import_data(save("1.csv", "text,annotator,label\n@you there,ann,hate\nb,ann,ok"), "d")
    relook.decide("d", stored().posts.key.iloc[0], "send")
    answers = relook.export("d", "relabel").assign(annotator="bob", label="ok")
    relook.import_data(save("2.csv", formats.as_file(answers, "csv")), "d")
    assert ballots()[:2] == [("@you there", "ann", "hate"), ("@you there", "bob", "ok")]


AWKWARD = [
    *("=1", "'=x", "@a", '["a"]', "NA", "12", "a,b", "a;b;c", '"', "a\nb"),
    *("id", "text", "\\", "😡", "a\tb"),
]
awkward = st.sampled_from(AWKWARD)
words = st.one_of(awkward, st.text(max_size=12)).filter(lambda text: text.replace("\0", "").strip())
posts = st.fixed_dictionaries(
    {
        "text": words,
        "context": st.just("") | words,
        "split": st.sampled_from(["", "train", "test"]),
        "source": st.just("") | awkward,
        "implications": st.lists(words, max_size=2),
        "votes": st.lists(
            st.tuples(st.sampled_from(["", "ann", "-7"]), st.sampled_from(["-1", "=b", "c d"])),
            max_size=4,
        ),
    }
)


def contents(name):
    snapshot = stored(name)
    keys, frame = snapshot.posts.key, snapshot.posts
    sources = [json.loads(row or "{}").get("source", "") for row in frame.metadata]
    votes, implications = snapshot.votes, snapshot.implications
    return (
        sorted(zip(keys, frame.text, frame.context, frame.split, sources, strict=True)),
        sorted(zip(keys[votes.post_id], votes.annotator, votes.label, strict=True)),
        sorted(
            zip(keys[implications.post_id], implications.text, implications.author, strict=True)
        ),
    )


def assert_survives(corpus):
    rows = [
        {**post, "id": f"k{number}", "annotator": who, "label": label}
        for number, post in enumerate(corpus)
        for who, label in post["votes"] or [("", "")]
    ]
    relook.import_data(
        pd.DataFrame(rows).drop(columns="votes"), first := next(names), merge_repeats=True
    )
    expected, votes = contents(first), relook.export(first, "votes")
    assert len(expected[0]) == len(corpus)
    for format in ("csv", "jsonl"):
        relook.import_data(File(f"x.{format}", formats.as_file(votes, format)), copy := next(names))
        assert contents(copy) == expected


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(posts, min_size=1, max_size=8))
def test_any_corpus_survives_export_and_import(corpus):
    assert_survives(corpus)


@pytest.mark.databases
def test_awkward_texts_survive_export_and_import():
    votes = [("", "-1"), ("-7", "=b"), ("ann", "c d")]
    fields = ("text", "context", "source")
    assert_survives(
        [
            dict.fromkeys(fields, text) | {"split": "", "implications": [text], "votes": votes}
            for text in [*AWKWARD, "a\0b"]
        ]
    )


@pytest.mark.databases
def test_renaming_and_deleting(workspace, sample, tiny_model, run_here):
    relook.import_data(first_posts(sample, 20), "old")
    relook.import_data(first_posts(sample, 5), "other")
    with pytest.raises(relook.RelookError, match="already a dataset"):
        relook.rename("old", "other")
    relook.rename("old", "new")
    assert relook.list_datasets()[["name", "posts"]].values.tolist() == [["new", 20], ["other", 5]]

    run_here("new", encoder=tiny_model)
    _, model = run_here("new", "ce", encoder=tiny_model, epochs=1)
    relook.decide("new", "p0001", "contest")
    job = relook.scan("new", background=True)
    with pytest.raises(relook.RelookError, match="has not finished"):
        relook.delete("new")
    relook.cancel(job)
    relook.delete("new")
    with workspace.reading() as connection:
        rows = {
            n: connection.scalar(sa.select(sa.func.count()).select_from(t))
            for n, t in tables.schema.tables.items()
        }
    assert {name for name, count in rows.items() if count} <= {
        "workspace",
        "datasets",
        "batches",
        "questions",
        "options",
        "posts",
        "votes",
        "implications",
        "embeddings",
    }
    assert (rows["posts"], rows["embeddings"]) == (5, 5)
    assert not workspace.model_folder(model.id).exists()


@pytest.mark.databases
def test_a_failed_import_job_leaves_no_dataset_and_no_upload(workspace):
    file = File("../x.csv", b"id,text\n1,one\n1,another\n")
    job = plans.plan_import(workspace, [file], "d", Options())
    with pytest.raises(relook.RelookError, match="line 3 gives the id '1'"):
        run_and_wait(workspace, job)
    assert {run.status for run in runs.of_job(workspace, job)} == {"failed"}
    assert relook.list_datasets().empty and not list((workspace.files / "uploads").iterdir())
