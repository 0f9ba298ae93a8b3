"""What each queue raises, on small datasets with something planted in them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.data import first_posts, stored
from support.processes import cli

import relook
from relook.core.dataset.words import words_of
from relook.core.encoders.language import english_share
from relook.core.encoders.models import SMALL_MULTILINGUAL
from relook.core.review import queues as review
from relook.core.semantics import duplicates
from relook.core.signals.signal import About
from relook.core.store import datasets
from relook.jobs import embedding, wording

LONG = "the market opened late again because the ferry from the north island was stuck in thick fog"


@pytest.fixture
def posts(sample):
    """Real sentences, and a last word that gives each one's true label away."""
    texts = sample.text.unique()[:450]
    truth = np.array(["calm", "rude", "spam"])[np.arange(450) % 3]
    cues = pd.Series(truth).map({"calm": "kindly", "rude": "scoundrel", "spam": "discount"})
    ids = [f"p{n}" for n in range(450)]
    return pd.DataFrame({"id": ids, "text": texts + " " + cues, "label": truth})


def voted(posts, voters, slips):
    """Each voter gives the true label, or with the chance `slips` any label."""
    rng = np.random.default_rng(0)
    rows = pd.concat([posts.assign(annotator=f"voter {n}") for n in range(voters)])
    guesses = rng.choice(posts.label.unique(), len(rows))
    slipped = rng.random(len(rows)) < np.tile(np.broadcast_to(slips, len(posts)), voters)
    return rows.assign(label=np.where(slipped, guesses, rows.label))


def test_wrong_labels_among_three_come_first_with_the_word_that_shows_it(posts, run_here):
    posts.loc[[1, 4, 7], "label"] = "spam"
    relook.import_data(posts, "d")
    run_here("d")
    top = relook.queue("d", "errors").head(3)
    assert set(top.id) == {"p1", "p4", "p7"} and top.words.str.contains("scoundrel").all()
    assert top.reason.str.contains("more like posts labelled “rude”").all()
    assert relook.forecast("d").wrong is None
    assert "too few posts have several votes" in cli("forecast", "d").stdout


@pytest.mark.slow
def test_a_trained_models_words_outlast_a_rescan(posts, tiny_model, run_here, workspace):
    posts["text"] = (
        posts.label.map({"calm": "good ", "rude": "bad ", "spam": "never "}) + posts.text
    )
    posts.loc[1, "label"] = "calm"
    relook.import_data(posts[:240], "d")
    run_here("d", encoder=tiny_model)
    run_here("d", "ce", encoder=tiny_model, epochs=8, batch_size=8, learning_rate=2e-3)
    run_here("d")
    (found,) = review.highlights(datasets.find(workspace, "d"), [2], About.LABEL).itertuples()
    start, end, _ = max(found.spans, key=lambda span: span[2])
    assert (found.source, found.label) == ("integrated gradients", "rude")
    assert posts.text[1][start:end] == "bad"


def test_the_forecast_matches_votes_that_were_held_back(posts, run_here):
    votes = voted(posts, 7, np.where(np.arange(450) % 2, 0.9, 0.1))
    given = votes[votes.annotator < "voter 3"]
    relook.import_data(given, "d")
    run_here("d")
    label, counts = relook.scores("d").set_index("id").label, pd.crosstab(votes.id, votes.label)
    wrong = pd.Series(
        {n: counts.loc[n].max() > counts.loc[n, own] for n, own in label.items() if own}
    )
    forecast = relook.forecast("d", 40)
    assert forecast.wrong == pytest.approx(wrong.sum(), rel=0.3)
    ahead = relook.queue("d", "errors", 40)
    spread = (ahead.score * (1 - ahead.score)).sum() ** 0.5
    assert forecast.found == pytest.approx(wrong[ahead.id].sum(), abs=2 * spread)
    bins = forecast.reliability.query("queue == 'errors' and posts > 50")
    assert len(bins) and np.allclose(bins.predicted, bins.observed, atol=0.12)


def test_without_skill_there_is_no_forecast_and_only_votes_raise_flags(posts, run_here):
    relook.import_data(pd.concat([voted(posts[:300], 2, 1), voted(posts[300:], 1, 1)]), "d")
    run_here("d")
    assert "no better than the base rates" in str(relook.forecast("d"))
    assert relook.queue("d", "errors").empty
    assert relook.queue("d", "disagreement").reason.str.startswith("Observed").all()


def test_disagreement_is_forecast_from_the_text_and_is_no_error(posts, run_here):
    unclear = np.arange(450) % 5 == 0
    posts.loc[unclear, "text"] = "Hard to say, arguably: " + posts.text[unclear]
    votes = voted(posts[:400], 5, np.where(unclear[:400], 0.7, 0))
    relook.import_data(pd.concat([votes, voted(posts[400:], 1, 0)]), "d")
    run_here("d")
    new = relook.scores("d").set_index("id").loc[posts.id[400:]]
    assert (new.likely_disagreement == unclear[400:]).all() and new.error_score.max() < 0.25
    flags = relook.queue("d", "disagreement").set_index("id")
    assert flags.reason.str.startswith("Forecast").equals(flags.index.to_series().isin(new.index))
    assert flags.votes.drop(new.index, errors="ignore").str.contains(",").all()
    assert flags.words.str.contains("arguably").mean() > 0.8


def test_a_vote_from_someone_who_always_gives_it_counts_for_less(posts, run_here):
    two = posts[posts.label != "spam"].reset_index(drop=True).assign(annotator="careful")
    two.loc[two.index % 7 == 0, ["annotator", "label"]] = "harsh", "rude"
    unclear = [LONG, LONG.replace("market", "school").replace("ferry", "bus")[:60]]
    pair = {"id": ["a", "b"], "text": unclear, "annotator": ["harsh", "careful"], "label": "rude"}
    scores = {}
    for name, step in {"d": 1, "swapped": -1}.items():
        extra = pd.DataFrame(pair | {"annotator": pair["annotator"][::step]})
        relook.import_data(pd.concat([two, extra]), name)
        run_here(name)
        scores[name] = relook.scores(name).set_index("id").error_score
    assert scores["d"].a > 1.5 * scores["swapped"].a and scores["d"].b < scores["swapped"].b / 1.5


def test_duplicates_that_clash_in_label_or_split(posts, run_here):
    other = "nobody at the harbour office could tell us when the winter timetable would be posted"
    extra = [
        ("a", LONG, "calm", "train", ""),
        ("near", LONG + " today", "rude", "train", ""),
        ("reply", LONG, "rude", "train", "in answer to something else"),
        ("he", "वह काला है", "rude", "train", ""),
        ("banana", "वह केला है", "calm", "train", ""),
        ("plain", "they run the ferries", "calm", "train", ""),
        ("marked", "(((they))) run the ferries", "rude", "train", ""),
        ("b", other, "calm", "train", ""),
        ("leaked", f"RT @someone: {other}!", "calm", "test", ""),
        ("harmless copy", other, "calm", "train", ""),
    ]
    extra = pd.DataFrame(extra, columns=["id", "text", "label", "split", "context"])
    relook.import_data(pd.concat([posts[:60].assign(split="train", context=""), extra]), "d")
    run_here("d")
    found = relook.queue("d", "duplicates").set_index("id")
    assert found.duplicate_id.to_dict() == {
        "leaked": "b",
        "a": "near",
        "near": "a",
        "plain": "marked",
        "marked": "plain",
    }
    assert found.reason.leaked == "An identical post is in train, which gives this test post away."
    assert found.reason.a == found.reason.plain == "A near-duplicate is labelled “rude”."
    relook.decide("d", "near", "relabel", label="calm")
    assert set(relook.queue("d", "duplicates").id) == {"leaked", "plain", "marked"}


def test_a_heap_of_replies_to_different_people_is_not_paired_all_with_all():
    size = 20_000
    marks = [f"@user{n}" for n in range(size - 1)] + ["@user7"]
    posts = pd.DataFrame({"node": 0, "context": "", "marks": marks, "position": 0, "stage": 0})
    posts.loc[size - 1, "position"] = 1
    twins = duplicates._twins(
        posts.assign(usual=False), pd.DataFrame({"node": [0], "other": 0, "likeness": 0.9})[:0]
    )
    assert twins.twin.to_dict() == dict.fromkeys(range(size - 1), size - 1) | {size - 1: 7}
    assert twins.index[twins.likeness == 1].tolist() == [7, size - 1]


def test_a_doubtful_anchor_says_so(posts, run_here):
    rows = posts[posts.label != "spam"].copy()
    rows.loc[rows.index[rows.label == "rude"][:4], "label"] = "stray"
    relook.import_data(rows, "d")
    run_here("d")
    (anchor,) = relook.scores("d").query("label == 'stray' and is_anchor == 1").id
    assert "anchor of 3 other posts" in relook.queue("d", "errors").set_index("id").reason[anchor]


def test_faults_in_implications_are_named_and_a_better_one_offered(run_here):
    groups = ["plumbers", "violinists", "sailors", "dentists"]
    claims = {"steal from the till": "are thieves", "sleep all day": "are lazy", "lie": "are liars"}
    rows = [
        (f"On {day} the {group} in {town} {deed} again", "rude", f"{group} {claim}")
        for group in groups
        for deed, claim in claims.items()
        for day, town in zip(
            ["Monday", "Friday", "market day", "holidays"] * 2, "ABCDEFGH", strict=True
        )
    ]
    rows += [(f"A quiet morning, number {n}", "calm", "") for n in range(40)]
    planted = {
        "says nothing": ("Those sailors sleep until noon", "rude", "None."),
        "merely repeats": ("All dentists steal gold", "rude", "dentists steal gold"),
        "labelled “calm”": ("The plumbers here lie a lot", "calm", "plumbers are liars"),
        "wrong group": ("Our violinists always sleep all day", "rude", "dentists are lazy"),
    }
    table = pd.DataFrame([*planted.values(), *rows], columns=["text", "label", "implication"])
    relook.import_data(table, "d")
    run_here("d")
    found = relook.queue("d", "implications").set_index("text")
    assert len(found) == 4
    assert all(words in found.reason[text] for words, (text, *_) in planted.items())
    assert found.suggestion[planted["wrong group"][0]] == "violinists are lazy"


def test_a_rescan_learns_from_decisions_and_raises_none_again(posts, run_here):
    family = pd.DataFrame({"text": posts.text[:40].str.rpartition(" ")[0] + " zorblax indeed"})
    family = family.assign(id=[f"z{n}" for n in range(40)], label="calm")
    posts.loc[100, "label"] = "spam"
    relook.import_data(pd.concat([posts[40:], family]).assign(annotator="first"), "d")
    run_here("d")
    assert relook.queue("d", "errors").id[0] == "p100"
    assert not relook.queue("d", "errors").id.isin(family.id).any()
    relook.decide("d", "p100", "keep")
    for key in family.id[:34]:
        relook.decide("d", key, "relabel", label="rude")
    run_here("d")
    worst = relook.queue("d", "errors", top=500).sort_values("score", ascending=False)
    assert set(worst.id[:6]) == set(family.id[34:]) and "p100" not in set(worst.id)
    assert worst.flagged[:3].all()
    assert relook.scores("d").set_index("id").error_score.p100 == 0

    relook.import_data(voted(posts[100:101].assign(label="rude"), 2, 0), "d")
    run_here("d")
    assert "p100" in set(relook.queue("d", "disagreement").id)


def test_settling_split_posts_keeps_what_they_teach_and_can_be_undone(posts, run_here):
    relook.import_data(voted(posts[:150], 3, 0.4), "d")
    run_here("d")
    before, worst = relook.scores("d").set_index("id"), relook.queue("d", "errors").id[0]
    split = before.index[before.votes.str.contains(",") & (before.label != "")]
    for key in [*split.drop(worst), worst]:
        relook.decide("d", key, "keep")
    run_here("d")
    after = relook.scores("d").set_index("id").disagreement_score.drop(split)
    assert after.mean() == pytest.approx(before.disagreement_score.drop(split).mean(), rel=0.1)
    assert worst not in set(relook.queue("d", "errors").id)
    relook.undo("d")
    assert relook.queue("d", "errors").id[0] == worst


def test_a_rescan_leaves_the_map_as_readers_know_it(sample, run_here):
    relook.import_data(first_posts(sample, 200), "d")
    run_here("d")
    before = relook.scores("d")[["x", "y"]]
    relook.import_data(pd.DataFrame({"text": [stored().posts.text.iloc[7] + " again"]}), "d")
    run_here("d")
    after = relook.scores("d")[["x", "y"]]
    distances = np.hypot(*(before - after.iloc[-1]).to_numpy().T)
    assert after[:200].equals(before) and distances[7] < np.median(distances) / 2
    relook.import_data(first_posts(sample, 230), "d")
    run_here("d")
    assert not relook.scores("d")[["x", "y"]][:200].equals(before)


GERMAN = ["Diese Leute sollten endlich dahin zurückgehen, wo sie hergekommen sind"]


def test_scripts_without_spaces_have_words_to_compare():
    assert words_of("他们 又来了! OK") == ["他", "们", "又", "来", "了", "ok"]


def test_language(sample):
    english = sample.text.unique().tolist()
    arabic = [f"هؤلاء الناس يأتون إلى السوق كل صباح رقم {n}" for n in range(len(english))]
    short = {
        "Chinese": [
            "".join(signs) for signs in product("你他她我们", "真太很不都也", "坏好笨棒累忙")
        ],
        "German": [
            " ".join(words)
            for words in product(
                ["Du bist", "Ihr seid", "Er ist", "Sie ist", "Das ist", "Wir sind"],
                ["so", "sehr", "nicht", "echt", "zu"],
                ["doof", "nett", "blöd", "toll", "dumm", "müde"],
            )
        ],
    }
    assert english_share(english) > 0.95 and english_share(GERMAN) == 0
    assert english_share(["ok", "no", "hi", "🙂"] * 300 + english[:300]) > 0.95
    assert english_share([" ".join(text.split()[:3]) for text in english]) > 0.9
    for texts in short.values():
        assert english_share(texts + english[:20]) == pytest.approx(0.1, abs=0.05)
    for size in (400, 700, 1000):
        alternating = [text for pair in zip(english[:size], arabic, strict=False) for text in pair]
        assert english_share(alternating) == pytest.approx(0.5, abs=0.08)
        assert english_share(alternating) == english_share(sorted(alternating))


def test_other_languages_get_a_multilingual_encoder_and_no_english_signal(
    tiny_model, run_here, monkeypatch
):
    asked, find = [], embedding.find_model
    monkeypatch.setattr(
        embedding, "find_model", lambda name: asked.append(name) or find(tiny_model)
    )
    texts = [f"{GERMAN[0]} {n}" for n in range(30)]
    relook.import_data(pd.DataFrame({"text": texts, "label": ["ja", "nein"] * 15}), "d")
    scan, _ = run_here("d", depth="full")
    run_here("d", "sharedcon", epochs=1)
    assert set(asked) == {SMALL_MULTILINGUAL}
    assert wording.reading(scan.provenance) == (
        f"Posts were read with {SMALL_MULTILINGUAL}, since about 0% of them are in English."
    )
