"""Second opinions through the API: reading, ranking, undoing and comparing."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy.stats import betabinom
from sklearn.metrics import f1_score, roc_auc_score
from support.data import first_posts
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core.store import datasets, opinions, results, runs
from relook.core.store.workspace import open_workspace
from relook.jobs import supervisor
from relook.jobs.execute import execute


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    def supervise(workspace, job_id, watch):
        with runs.claiming(workspace, job_id):
            execute(workspace, job_id)

    monkeypatch.setattr(supervisor, "supervise", supervise)


@pytest.fixture
def simulated():
    return pd.read_csv(str(files("relook.sample_data") / "opinion.csv"))


def small(labels=("fine", "hate")):
    rows = {"id": ["1", "2", "3"], "text": ["a", "b", "c"], "label": [*labels, *labels][:3]}
    relook.import_data(pd.DataFrame(rows).assign(implication=["is x", "is y", ""]), "d")


def stored():
    dataset = datasets.find(open_workspace(), "d")
    return opinions.read(dataset, opinions.live(dataset))


def chances():
    dataset = datasets.find(open_workspace(), "d")
    return stored()[-1].chances(datasets.load(dataset).posts.index, datasets.labels(dataset))


@pytest.mark.parametrize(
    "content",
    [
        "id,chance_of_hate\n1,0.25\n2,1\n3,\nunknown,0.5",
        "ID;Chance_of_Fine;chance_of_HATE\r\n1;0,75;0,25\r\n2;0;1\r\n3;NA;NA\r\n",
        "\ufeffid,text,predicted,chance_of_fine,chance_of_hate\n2,b,hate,0,0.5\n1,a,fine,75%,25%",
        "post_id,chance_of_fine\n1,.75\n1,.75\n2,0",
    ],
)
def test_a_file_as_people_save_it(save, content):
    small()
    relook.add_opinion("d", save("model.csv", content), "model")
    np.testing.assert_array_equal(chances(), [[0.75, 0.25], [0, 1], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,score\n1,0.5", "has the columns 'id', 'score'. An opinion has"),
        ("id,chance_of_hate\n1,0.5\n2,87", "line 3 has '87' as its chance_of_hate"),
        ("id,chance_of_hat\n1,0.5", "'chance_of_hat', but the labels are 'fine', 'hate'"),
        ("id,verdict\n1,hate\n2,hat", "line 3 has the verdict 'hat'"),
        ("id,verdict\n1,hate\n1,fine", "line 3 contradicts an earlier row"),
        ("id,verdict,fits\n1,hat,1", "has the verdict 'hat'"),
        ("id,verdict\n7,hate", "has no id of a post in 'd'"),
        ("id,chance_of_hate,chance_of_fine\n1,0,0", "every label a chance of 0"),
        ("id,implication,fits\n1,is z,0.5", "no post has this implication"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(save, content, words):
    small()
    with pytest.raises(relook.RelookError, match=words):
        relook.add_opinion("d", save("model.csv", content), "model")
    assert relook.batches("d").kind.tolist() == ["import"]


@pytest.mark.databases
def test_batches_of_one_name_add_up_and_are_never_votes():
    small((0, 1, 2))
    before = relook.export("d"), relook.info("d")
    first = pd.DataFrame({"id": [1, 2], "verdict": [2.0, 1.0]})
    second = pd.DataFrame({"id": [2, 3], "chance_of_0": 0.5, "chance_of_1": 0.25})
    for part in (first, second, second):
        relook.add_opinion("d", part, "model")
    assert relook.batches("d").kind.tolist() == ["import", "opinion", "opinion"]
    assert chances().tolist() == [[0, 0, 1], [0.5, 0.25, 0.25], [0.5, 0.25, 0.25]]
    relook.undo_batch("d", 3)
    assert chances()[1].tolist() == [0, 1, 0] and relook.list_opinions("d").covers.tolist() == [2]
    assert relook.export("d").equals(before[0]) and relook.info("d") == before[1]

    pairs = pd.DataFrame({"id": [1, 1], "implication": ["Is  X", "is y"], "fits": [0.9, 0.1]})
    relook.add_opinion("d", pairs, "model")
    assert relook.list_opinions("d")[["about", "covers"]].values.tolist()[1] == ["implications", 1]
    assert stored()[1].rows.implication_id.astype(bool).tolist() == [True, False]


def test_an_opinion_ranks_again_and_undoing_it_gives_the_earlier_scores(scanned, sample, simulated):
    before, plan = relook.scores("s"), relook.plan_round("s", 60).items.key
    planted = before.id.isin(sample.id[sample.planted == "wrong_label"])[before.label != ""]

    def auroc(scores):
        return roc_auc_score(planted, scores.error_score[planted.index])

    report = relook.add_opinion("s", simulated, "model")
    after, (listed,) = relook.scores("s"), relook.list_opinions("s").itertuples()
    assert "832 rows: left out" in str(report)
    assert relook.runs("s").kind.tolist() == ["scan", "map", "rank"]
    assert auroc(after) > max(auroc(before) + 0.03, 0.9) and listed.weight > 0.5
    fixed = ["label", "votes", "cluster", "is_anchor", "x"]
    assert after[fixed].equals(before[fixed])
    assert not after.disagreement_score.equals(before.disagreement_score)
    assert set(relook.plan_round("s", 60).items.key) != set(plan)
    flags = relook.queue("s", "errors")
    assert "The second opinion “model” chooses" in flags.reason[0]

    relook.undo_batch("s", 2)
    assert np.allclose(relook.scores("s").error_score, before.error_score, 0, 1e-4, True)
    earlier = set(relook.queue("s", "errors").id)
    assert (listed.flags_added, listed.flags_removed) == (
        len(set(flags.id) - earlier),
        len(earlier - set(flags.id)),
    )
    relook.redo_batch("s", 2)
    relook.prune(keep=1)
    relook.add_opinion("s", simulated.assign(chance_of_hostile=0.4), "constant")
    assert np.allclose(relook.scores("s").error_score, after.error_score, 0, 1e-4, True)
    assert "left out of the ranking" in relook.list_opinions("s").effect[1]


def test_a_model_that_saw_the_labels_counts_on_test_posts_alone(
    sample, simulated, tiny_model, run_here
):
    rows = first_posts(sample, 300)
    relook.import_data(rows.assign(split=np.where(rows.id > "p0180", "test", "train")), "s")
    run_here("s", encoder=tiny_model)
    before = relook.scores("s")
    is_test = before.id > "p0180"
    repeated = simulated.chance_of_hostile[:300].where(is_test, 1.0 * (before.label == "hostile"))
    for saw_labels in (True, False):  # it is found out anyway
        opinion = pd.DataFrame({"id": before.id, "chance_of_hostile": repeated})
        relook.add_opinion("s", opinion, "mine", saw_labels=saw_labels)
        after, listed = relook.scores("s"), relook.list_opinions("s").iloc[0]
        change = (after.confidence - before.confidence).abs()
        assert change[~is_test & (after.predicted == before.predicted)].max() < 1e-4
        assert change[is_test].mean() > 0.05
        assert "on test posts" in listed.effect and ("repeats" in listed.doubt) != saw_labels
        assert relook.compare_opinion("s").score.posts == (is_test & (before.label != "")).sum()

    # Each file answers for its own rows.
    relook.add_opinion("s", opinion[~is_test], "mine", saw_labels=np.True_)
    relook.add_opinion("s", opinion[is_test], "mine")
    assert relook.list_opinions("s")[["saw_labels", "doubt"]].values.tolist() == [[1, ""]]
    assert np.allclose(relook.scores("s").error_score, after.error_score, 0, 1e-4, True)


def test_an_opinion_on_posts_that_have_gone_says_so():
    small()
    relook.add_opinion("d", verdicts := pd.DataFrame({"id": [1, 2], "verdict": "hate"}), "model")
    relook.undo_batch("d", 1)
    small()
    assert relook.list_opinions("d").effect[0].endswith("add its file again.")
    relook.add_opinion("d", verdicts, "model")
    assert relook.list_opinions("d").covers.tolist() == [2]


def test_is_my_model_wrong_or_the_label(scanned, sample, simulated):
    relook.add_opinion("s", simulated, "model")
    posts = relook.scores("s").merge(simulated).query("label != ''")
    verdict = np.where(posts.chance_of_hostile > 0.5, "hostile", "harmless")
    alone = relook.compare_opinion("s").posts
    assert set(alone.id) == set(
        posts.id[(verdict != posts.label) & (posts.chance_of_hostile != 0.5)]
    )

    # Its own confidence is no evidence for it, though another opinion's is.
    surer = simulated.assign(chance_of_hostile=simulated.chance_of_hostile**0.9)
    relook.add_opinion("s", surer, "model")
    shares = relook.compare_opinion("s").posts.set_index("id").doubt
    both = alone.set_index("id").doubt.align(shares, "inner")
    assert np.allclose(*both, atol=1e-4)
    relook.add_opinion("s", simulated, "model")
    relook.add_opinion("s", simulated, "copy")
    assert relook.compare_opinion("s", "model").posts.doubt.round(4).equals(alone.doubt.round(4))
    rng = np.random.default_rng(0)
    kinds = pd.read_csv(str(files("relook.sample_data") / "posts.csv")).kind
    another = np.where(kinds == "hostile", 0.8, 0.2) + rng.uniform(-0.19, 0.19, len(kinds))
    relook.add_opinion("s", simulated.assign(chance_of_hostile=another), "another")
    seconded = relook.compare_opinion("s", "model").posts
    assert seconded.doubt[0] > alone.doubt[0] + 0.1
    blamed = seconded.id[seconded.flagged == 1]
    assert seconded.at_fault.eq("label").equals(seconded.doubt > 0.5)
    assert len(blamed) > 3 and blamed.isin(sample.id[sample.planted != ""]).mean() > 0.6

    # For two labels and one vote it is the chance that three of four more votes go against it.
    lone = seconded[seconded.votes.str.fullmatch(r"1 for \w+")].iloc[0]
    run = runs.scoring_run(scanned)
    prior = results.priors(scanned.workspace, run, "priors without model")
    prior = prior.loc[datasets.post_ids(scanned, [lone.id])[0]]
    outvoted = betabinom.sf(2, 4, max(prior[lone.verdict], 0.02), prior[lone.label] + 1)
    assert lone.doubt == pytest.approx(outvoted, abs=1e-4)

    corrected = seconded[:5]
    for post in corrected.itertuples():
        relook.decide("s", post.id, "relabel", label=post.verdict)
    score = relook.compare_opinion("s", "model").score
    now = posts.label.mask(posts.id.isin(corrected.id), verdict)
    expected = [f1_score(labels, verdict, average="macro") for labels in (posts.label, now)]
    assert [score.before.value, score.after.value] == pytest.approx(
        expected
    ) and score.corrected == 5
    assert 0 < score.change.low < score.change.value < score.change.high

    result = CliRunner().invoke(app, ["opinion", "show", "s", "--name", "model"])
    assert len(result.stdout.splitlines()) > 10 and "Before 5 corrections" in result.stderr
    with pytest.raises(relook.RelookError, match="Choose with --name WHO"):
        relook.compare_opinion("s")


def test_an_opinion_on_implications_brings_its_rewrites(scanned, sample):
    pairs = first_posts(sample, 300).query("implication != ''").drop_duplicates("id")
    wrong = pairs.planted == "wrong_implication"
    real = pairs.assign(fits=np.where(wrong, 0.05, 0.9), rewrite=np.where(wrong, "better", ""))
    swapped = pairs[:20].assign(implication=pairs.implication[-20:].array, fits=0.1, rewrite="")
    swapped = swapped[swapped.implication != pairs.implication[:20]]
    relook.add_opinion("s", pd.concat([real, swapped]), "reader")
    top = relook.queue("s", "implications", top=int(wrong.sum()))
    assert set(top.id) == set(pairs.id[wrong]) and set(top.suggestion) == {"better"}
    assert top.reason.str.endswith("“reader” puts its chance of fitting at 5%.").all()
