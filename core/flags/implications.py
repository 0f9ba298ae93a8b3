"""Suspicious implications: does the written implication fit its post?"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from relook.core.choices import Concern
from relook.core.dataset.opinion import Subject
from relook.core.dataset.snapshot import Snapshot
from relook.core.flags.queue import Outcome, Queue, worst_first
from relook.core.signals.folds import Examples

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment
    from relook.core.flags.implication_fit import Misfit

FLAG_FROM = 0.4
MIN_POSTS = 30
MOST_SUGGESTIONS = 500
CANDIDATES = 10
GOOD_FIT = 0.03


def texts_to_embed(snapshot: Snapshot) -> list[str]:
    """Each implication's post, then each implication. "are lazy" needs its target in front."""
    pairs = snapshot.live_implications
    return snapshot.posts.text[pairs.post_id].tolist() + [
        text if target.casefold() in text.casefold() else f"{target}: {text}"
        for text, target in zip(pairs.text, pairs.target, strict=True)
    ]


def score(assessment: Assessment) -> pd.DataFrame:
    from relook.core.flags.implication_opinions import blend  # which loads scikit-learn

    items = assessment.once("implications", lambda: _by_its_own_models(assessment))
    items = items.assign(suggested_by="")
    for opinion in (one for one in assessment.opinions if one.subject == Subject.IMPLICATIONS):
        blended = blend(items.score, assessment.snapshot.implications, opinion)
        assessment.weighings[opinion.identity], rows = blended, blended.rows
        items["score"] = blended.scores
        said = f" The second opinion “{opinion.name}” puts its chance of fitting at "
        items.loc[rows.index, "reason"] += said + rows.fits.map("{:.0%}.".format).astype("str")
        rewrites = rows.rewrite[rows.rewrite != ""]
        items.loc[rewrites.index, "suggestion"] = rewrites
        items.loc[rewrites.index, "suggested_by"] = opinion.name
    return worst_first(items.assign(flagged=items.score >= FLAG_FROM))


def _by_its_own_models(assessment: Assessment) -> pd.DataFrame:
    # Imported here, because they load scikit-learn.
    from relook.core.flags import implication_faults as faults
    from relook.core.flags.implication_fit import Misfit

    posts, pairs = assessment.snapshot.posts, assessment.snapshot.live_implications
    examples, embeddings, seed = assessment.examples, assessment.pair_vectors, assessment.seed
    rows = posts.index.get_indexer(pairs.post_id)
    pairs = pairs.assign(post=posts.text.iloc[rows].values, label=posts.label.iloc[rows].values)
    examples = Examples(
        pairs.post.tolist(), np.ones((len(rows), 1)), examples.withheld[rows], examples.groups[rows]
    )
    labelled = posts.label[posts.label != ""]
    shares = pd.Series(labelled.index.isin(pairs.post_id), labelled.index).groupby(labelled).mean()
    # Each with how surely it shows that the implication needs mending.
    checks = [
        (0.95, faults.says_nothing(pairs)),
        (0.6, faults.repeats_the_post(pairs)),
        (FLAG_FROM, faults.on_a_harmless_post(pairs, shares)),
    ]
    misfit = None
    if len(set(examples.groups[examples.fitted])) >= MIN_POSTS:
        odds = []
        for post_vectors, vectors in (np.split(both, 2) for both in embeddings):
            misfit = Misfit(examples, post_vectors, pairs.text.tolist(), vectors, seed)
            odds.append(logit(misfit.scores().clip(1e-9, 1 - 1e-9)))
        assert misfit
        scores, reasons = expit(np.mean(odds, axis=0)), misfit.reasons()
        checks.append((0.5, faults.names_the_wrong_group(pairs, examples, misfit.posts)))
    else:
        scores, reasons = _by_similarity(np.multiply(*np.split(embeddings[-1], 2)).sum(axis=1))

    named = [
        " ".join(filter(None, own)) for own in zip(*(words for _, words in checks), strict=True)
    ]
    reasons = [
        f"{fault} {reason}".strip() if score >= FLAG_FROM or not fault else fault
        for fault, reason, score in zip(named, reasons, scores, strict=True)
    ]
    for weight, words in checks:
        scores = np.where(np.array(words, dtype=bool), weight + (1 - weight) * scores, scores)
    items = pairs[["post_id"]].assign(score=scores, reason=reasons)
    clusters = assessment.clusters.membership[rows]
    suggested = _suggestions(pairs.text, scores, clusters, misfit) if misfit else {}
    items = items.assign(suggestion=[suggested.get(row, "") for row in range(len(items))])
    return items.astype({"reason": "str", "suggestion": "str"})


def outcome(items: pd.DataFrame, posts: pd.DataFrame, implications: pd.DataFrame) -> Outcome:
    acted_on, ids = implications.index[implications.status != "kept"], items.implication_id
    return Outcome({Concern.IMPLICATION: ~ids.isin(implications.index)}, ids.isin(acted_on))


def _suggestions(
    texts: pd.Series, scores: np.ndarray, clusters: np.ndarray, misfit: Misfit
) -> dict[int, str]:
    """For the worst rows, the best fit among the sound implications of their cluster."""
    worst = np.argsort(-scores, kind="stable")[: min(MOST_SUGGESTIONS, (scores >= FLAG_FROM).sum())]
    groups, wording, candidates = misfit.examples.groups, pd.factorize(texts.str.lower())[0], []
    for row in worst:
        taken = np.isin(wording, wording[groups == groups[row]])
        sound = np.flatnonzero((clusters == clusters[row]) & (scores < FLAG_FROM) & ~taken)
        nearest = sound[np.argsort(-misfit.posts[sound] @ misfit.posts[row])[:CANDIDATES]]
        candidates += [(row, other) for other in nearest]
    if not candidates:
        return {}
    table = pd.DataFrame(candidates, columns=["row", "other"])
    table["score"] = misfit.of_pairs(table.row.to_numpy(), table.other.to_numpy())
    best = table[table.score < GOOD_FIT].sort_values("score").drop_duplicates("row")
    return dict(zip(best.row, texts.iloc[best.other], strict=True))


def _by_similarity(cosines: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Flagged from a cosine of 0.1 down."""
    return np.interp(cosines, [-1, 0.1, 1], [1, FLAG_FROM, 0]), [
        f"Its similarity to the post is {cosine:.2f}, where 1 is the same meaning. There are too "
        "few implications to learn what a good one looks like."
        for cosine in cosines
    ]


QUEUE = Queue(
    name="implications",
    title="Suspicious implications",
    question="Does the written implication fit the post?",
    when_empty="This dataset has no implications.",
    score=score,
    outcome=outcome,
    of_question=False,
    columns=("implication", "suggestion"),
)
