"""Chances on a scale, against walks through every outcome and against simulated panels."""

from itertools import product

import numpy as np
import pytest

from relook.core.dataset.ratings import disagreed
from relook.core.dataset.votes import leading
from relook.core.rounds import yields
from relook.core.signals import ordinal
from relook.core.signals.folds import Examples
from relook.core.signals.posterior import chance_of_split, chance_outvoted, updated
from relook.core.signals.second_opinions import weigh
from relook.core.signals.signal import About, Signal
from relook.core.signals.stack import stack

FIVE = np.arange(5.0)
ALPHA = np.array([0.4, 1.5, 0.7, 0.3, 2.1])


def every_sequence(alpha, votes):
    for sequence in product(range(len(alpha)), repeat=votes):
        chance, urn = 1, alpha.copy()
        for label in sequence:
            chance *= urn[label] / urn.sum()
            urn[label] += 1
        yield list(sequence), chance


def counted(votes, labels=5):
    return np.bincount(votes, minlength=labels)[None]


@pytest.mark.parametrize("votes", [[0], [2], [4], [0, 3, 4]])
def test_the_chance_of_a_far_median_and_what_votes_correct(votes):
    label, counts = int(np.median(votes)), counted(votes)
    far = gain = 0
    for new, chance in every_sequence(ALPHA, 4):
        truth, interim = np.median(votes + new), np.median(votes + new[:2])
        far += chance * (abs(truth - label) >= 2)
        gain += chance * (int(abs(truth - label) >= 2) - int(abs(truth - interim) >= 2))
    own, more = np.array([label]), np.array([4])
    assert chance_outvoted(ALPHA[None], counts, own, more, FIVE) == pytest.approx([far])
    gains = yields.expected_corrections(ALPHA[None], counts, len(votes) + more, FIVE)
    assert gains[0, 2] == pytest.approx(gain)
    against = ALPHA[abs(FIVE - label) >= 2].sum() / ALPHA.sum()
    assert yields.doubt(ALPHA[None], counts, FIVE) == pytest.approx([against])


def test_the_chance_of_a_split_follows_the_definition():
    split = sum(p for new, p in every_sequence(ALPHA, 4) if disagreed(counted(new), FIVE)[0])
    assert chance_of_split(ALPHA[None], 4, FIVE) == pytest.approx([split])


def simulated(points, size=3000):
    """A model sees part of each post's level. Eleven people rate it, and three are shown."""
    rng, values = np.random.default_rng(0), np.arange(points, dtype=float)
    seen, unseen = rng.normal(0, 0.18, (2, size))
    levels = 0.4 + seen + unseen
    votes = np.rint((levels[:, None] + rng.normal(0, 0.25, (size, 11))).clip(0, 1) * (points - 1))
    counts = np.vstack([counted(own[:3].astype(int), points) for own in votes])
    texts = [f"post {n}" for n in range(size)]
    examples = Examples(texts, counts, np.zeros(size, bool), values=values)
    signal = Signal("model", About.LABEL, ordinal.as_shares(0.4 + seen, values))
    return examples, stack(examples, [signal]), np.median(votes, axis=1), levels


@pytest.mark.parametrize("points", [5, 101])
def test_the_error_scores_add_up_to_the_labels_that_are_far_off(points):
    examples, priors, truth, _ = simulated(points)
    counts, values = examples.counts, examples.values
    labels, belief = leading(counts, values), updated(priors, counts, values)
    wrong = abs(labels - truth) >= 0.4 * (points - 1)
    scores = chance_outvoted(belief, counts, labels, np.full(len(labels), 8), values)
    assert scores.sum() == pytest.approx(wrong.sum(), rel=0.35)
    assert scores[wrong].mean() > 2 * scores.mean()


def test_ratings_on_either_side_speak_for_the_one_between():
    (belief,) = updated(np.full((1, 5), 0.6), counted([1, 1, 3, 3]), FIVE)
    assert belief.argmax() == 2


def test_an_opinion_counts_by_its_distance_and_noise_does_not():
    examples, priors, truth, levels = simulated(5, 1000)
    verdicts = np.eye(5)[np.rint(4 * levels.clip(0, 1)).astype(int)]

    def miss(alpha):
        return ((alpha @ FIVE / alpha.sum(axis=1) - truth) ** 2).mean()

    assert miss(weigh(examples, priors, verdicts).priors) < 0.5 * miss(priors)
    assert weigh(examples, priors, verdicts[::-1]).unused_as
