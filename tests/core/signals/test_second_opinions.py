"""Weighing a second opinion, on simulated posts whose true chances are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import average_precision_score, roc_auc_score

from relook.core.dataset.opinion import SWAPPED, Opinion, Subject
from relook.core.flags.implication_opinions import blend
from relook.core.signals.folds import Examples
from relook.core.signals.second_opinions import NO_NEWS, TOO_FEW, weigh
from relook.core.signals.seen_labels import doubt

POSTS = 3000


class World:
    """Relook knows one part of each post's log odds, and the opinion knows another."""

    def __init__(self, labels=2, votes=1, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        own, other, rest = rng.normal(size=(3, POSTS, labels)) * [[[0.9]], [[1.2]], [[0.3]]]
        self.truth = softmax(own + other + rest, axis=1)
        self.counts = rng.multinomial(votes, self.truth)
        self.priors, self.opinion = 4 * softmax(0.7 * own, axis=1), softmax(other, axis=1)
        self.examples = Examples([""] * POSTS, self.counts, np.zeros(POSTS, bool), np.arange(POSTS))
        self.label = self.counts.argmax(axis=1)

    def doubts(self, priors):
        return 1 - priors[np.arange(POSTS), self.label] / priors.sum(axis=1)

    def precision(self, priors):
        return average_precision_score(self.label != self.truth.argmax(axis=1), self.doubts(priors))

    def coverage(self, name):
        worst = self.doubts(self.priors) >= np.quantile(self.doubts(self.priors), 0.75)
        random = self.rng.random(POSTS)
        return {"all": random < 2, "mixed": worst | (random < 0.1), "flagged": worst}[name][:, None]


@pytest.mark.parametrize(("labels", "votes"), [(2, 1), (2, 3), (4, 1)])
def test_the_joined_priors_come_close_to_the_true_chances(labels, votes):
    world = World(labels, votes)
    weighed = weigh(world.examples, world.priors, world.opinion)
    means = [one / one.sum(axis=1, keepdims=True) for one in (world.priors, weighed.priors)]
    before, after = (abs(mean - world.truth).mean() for mean in means)
    assert after < 0.35 * before and weighed.is_fair and 0.5 < weighed.weight < 0.65


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize("coverage", ["mixed", "flagged"])
def test_posts_chosen_for_contradicting_the_priors_do_not_mislead(labels, coverage):
    world = World(labels)
    covered = world.coverage(coverage)
    weighed = weigh(world.examples, world.priors, np.where(covered, world.opinion, np.nan))
    # What the weights from all posts would give on these.
    best = np.where(
        covered, weigh(world.examples, world.priors, world.opinion).priors, world.priors
    )
    assert not weighed.is_fair
    assert world.precision(weighed.priors) > world.precision(best) - 0.03
    assert world.precision(weighed.priors) > world.precision(world.priors) + 0.03
    assert np.array_equal(weighed.priors[~covered[:, 0]], world.priors[~covered[:, 0]])


@pytest.mark.parametrize("coverage", ["all", "mixed", "flagged"])
@pytest.mark.parametrize("seed", range(3))
def test_a_useless_opinion_costs_nothing(coverage, seed):
    world = World(seed=seed)
    random, constant = world.rng.dirichlet([1, 1], POSTS), np.full((POSTS, 2), [0.3, 0.7])
    for useless in (random, constant, 1 - world.opinion, world.priors / 4):
        opinion = np.where(world.coverage(coverage), useless, np.nan)
        weighed = weigh(world.examples, world.priors, opinion)
        assert weighed.unused_as == NO_NEWS and weighed.priors is world.priors


def test_a_posts_own_votes_do_not_reach_its_priors():
    world, rows = World(), np.arange(0, 50, 5)  # all of one fold
    before = weigh(world.examples, world.priors, world.opinion).priors
    world.counts[rows] = world.counts[rows, ::-1]
    after = weigh(world.examples, world.priors, world.opinion).priors
    assert np.array_equal(before[rows], after[rows]) and not np.array_equal(before, after)


def test_few_posts_are_not_trusted_and_test_posts_alone_will_do():
    world, place = World(), np.arange(POSTS)[:, None]
    few = np.where(place < 20, world.opinion, np.nan)
    assert weigh(world.examples, world.priors, few).unused_as == TOO_FEW
    split = Examples([""] * POSTS, world.counts, place[:, 0] < 600, np.arange(POSTS))
    assert weigh(split, world.priors, np.where(place < 600, world.opinion, np.nan)).weight > 0.4


def test_signs_of_having_seen_the_labels():
    world, nowhere, is_test = World(votes=3), np.zeros(POSTS, bool), np.arange(POSTS) < 600
    repeats = np.eye(2)[world.label]
    assert doubt(world.counts, nowhere, softmax(0.1 * world.priors, axis=1)) == ("", False)
    assert doubt(world.counts, nowhere, repeats) == ("It repeats 100% of the labels.", True)
    mostly = np.where((world.rng.random(POSTS) < 0.8)[:, None], repeats, world.opinion)
    agrees = (world.counts * np.eye(2)[mostly.argmax(axis=1)]).sum() / world.counts.sum()
    words, is_sure = doubt(world.counts, nowhere, mostly)
    assert words.startswith(f"It agrees with {agrees:.0%} of the votes") and not is_sure
    fitted = np.where(is_test[:, None], world.opinion, mostly)
    assert doubt(world.counts, is_test, fitted).is_sure


class Pairs:
    def __init__(self):
        self.rng, ids = np.random.default_rng(0), pd.RangeIndex(1, 801)
        self.wrong = self.rng.random(800) < 0.3
        self.scores = pd.Series(self.chance(0.8), ids)
        self.implications = pd.DataFrame({"text": ids.astype("str"), "status": ""}, ids)

    def chance(self, skill):
        return 1 / (1 + np.exp(1 - skill * self.wrong - self.rng.normal(size=800)))

    def blended(self, fits, swapped=()):
        ids = [*self.scores.index, *[SWAPPED] * len(swapped)]
        rows = pd.DataFrame({"implication_id": ids, "fits": [*fits, *swapped]})
        rows = rows.assign(post_id=1, wording=rows.implication_id.astype("str"))
        return blend(self.scores, self.implications, Opinion("x", Subject.IMPLICATIONS, rows))


def test_an_opinion_on_implications_is_trusted_as_far_as_there_is_evidence():
    pairs = Pairs()
    good, random = 1 - pairs.chance(3), pairs.rng.random(800)
    assert roc_auc_score(pairs.wrong, pairs.blended(good).scores) > 0.93
    for useless in (random, np.full(800, 0.4), 1 - good):
        assert pairs.blended(useless).scores is pairs.scores

    # With Relook's own scores at chance, only swapped pairs or decisions can bear it out.
    pairs.scores[:] = pairs.chance(0)
    assert pairs.blended(good).unused_as
    assert pairs.blended(good, good[pairs.wrong][:40]).weight > 0.5
    assert pairs.blended(random, random[:40]).unused_as
    pairs.implications.loc[:100, "status"] = np.where(pairs.wrong[:100], "dropped", "kept")
    assert pairs.blended(good).weight > 0.5 > 0.15 > pairs.blended(random).weight


@pytest.mark.parametrize(("low", "high"), [(0.9, 0.99), (0.05, 0.35)])
def test_the_flags_do_not_depend_on_an_opinions_scale(low, high):
    pairs = Pairs()
    usual, other = np.where(pairs.wrong, 0.1, 0.9), np.where(pairs.wrong, low, high)
    for swaps in (0, 40):
        scores = [pairs.blended(one, one[pairs.wrong][:swaps]).scores for one in (usual, other)]
        assert np.allclose(*scores) and roc_auc_score(pairs.wrong, scores[0]) > 0.99


def test_an_opinion_lapses_with_the_wording_that_it_judged():
    pairs = Pairs()
    pairs.implications.loc[1, "text"] = "another"
    scores = pairs.blended(1 - pairs.chance(3)).scores
    assert scores[1] == pairs.scores[1] and scores[2] != pairs.scores[2]
