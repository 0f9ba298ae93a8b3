"""Joining a second opinion on implications to Relook's own scores.

No vote says which implications are wrong. So trust comes from how well the opinion tells swapped
pairs from real ones, or else from its going with Relook's scores, which were fitted on such pairs.
Reviewers' decisions then correct it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from scipy.stats import mannwhitneyu
from sklearn.linear_model import LogisticRegression

from relook.core.dataset.opinion import SWAPPED, Opinion
from relook.core.flags.implication_fit import ASSUMED_WRONG

LEAST_PAIRS, LEAST_SWAPPED = 30, 10
FULL_AGREEMENT = 0.2  # a correlation, beyond chance
SWAPS_TOLD = (0.7, 0.85)  # the AUROCs at which trust begins, and is full
OWN_SHARE = 0.15  # of the say, that Relook keeps beside a fully trusted opinion
RELUCTANCE = 10  # the precision of the trust so far, against reviewers' decisions
SUREST = 0.01
TOO_FEW = f"it covers fewer than {LEAST_PAIRS} implications, which is too few to tell its worth"
UNPROVEN = "neither swapped pairs, Relook's own scores nor reviewers' decisions bear it out"


@dataclass(frozen=True)
class Blended:
    scores: pd.Series
    rows: pd.DataFrame  # the opinion's that count, by implication_id
    weight: float = 0
    unused_as: str = ""


def blend(scores: pd.Series, implications: pd.DataFrame, opinion: Opinion) -> Blended:
    """`scores` are of the live ones among a snapshot's `implications`."""
    rows = opinion.rows.assign(odds=-logit(opinion.rows.fits.clip(SUREST, 1 - SUREST)))
    swapped, real = (
        rows.odds[rows.implication_id == SWAPPED],
        rows.join(implications[["text", "status"]], on="implication_id", how="inner"),
    )
    own = real[(real.wording == real.text) & real.implication_id.isin(scores.index)]
    own = own.set_index("implication_id")
    own_odds = logit(scores[own.index].clip(1e-4, 1 - 1e-4))
    has_swaps = len(swapped) >= LEAST_SWAPPED and len(own) > 0
    trust = _by_swapped_pairs(swapped, own.odds) if has_swaps else _by_agreement(own.odds, own_odds)
    trust = _by_decisions(trust, real)
    if trust < 0.05 or own.empty:
        return Blended(scores, own[:0], unused_as=TOO_FEW if len(real) < LEAST_PAIRS else UNPROVEN)
    share = (1 - OWN_SHARE) * trust
    if has_swaps:
        joined = expit((1 - share) * own_odds + share * _calibrated(own.odds, swapped))
    else:
        # Nothing says what its numbers mean, so it only deals Relook's scores out anew.
        order = (1 - share) * _standard(own_odds) + share * _standard(own.odds)
        joined = pd.Series(np.sort(scores[own.index]), order.sort_values(kind="stable").index)
    return Blended(joined.reindex(scores.index).fillna(scores), own, float(share))


def _standard(values: pd.Series) -> pd.Series:
    return (values - values.mean()) / (values.std(ddof=0) + 1e-9)


def _calibrated(real: pd.Series, swapped: pd.Series) -> pd.Series:
    """The log odds that each real pair is wrong, in the way of Relook's own classifier."""
    values = _standard(pd.concat([real, swapped])).to_numpy()[:, None]
    model = LogisticRegression(class_weight="balanced").fit(
        values, np.arange(len(values)) >= len(real)
    )
    return pd.Series(
        model.decision_function(values[: len(real)]) + logit(ASSUMED_WRONG), real.index
    )


def _by_agreement(odds: pd.Series, own_odds: pd.Series) -> float:
    if len(odds) < LEAST_PAIRS or min(odds.nunique(), own_odds.nunique()) < 2:
        return 0
    # Ranks miss an agreement that lies in a few clear faults.
    agreement = max(odds.corr(own_odds, method) for method in ("spearman", "pearson"))
    beyond_chance = agreement - 2 / np.sqrt(len(odds))
    return float(np.clip(beyond_chance / FULL_AGREEMENT, 0, 1))


def _by_swapped_pairs(swapped: pd.Series, real: pd.Series) -> float:
    test = mannwhitneyu(swapped, real, alternative="greater")
    auroc = test.statistic / (len(swapped) * len(real))
    return float(np.interp(auroc, SWAPS_TOLD, (0, 1))) if test.pvalue < 0.01 else 0


def _by_decisions(trust: float, rows: pd.DataFrame) -> float:
    """The slope of a logistic regression of reviewers' verdicts on the opinion."""
    rewritten = (rows.status == "rewritten") & (rows.wording != rows.text)
    kept = (rows.status == "kept") & (rows.wording == rows.text)
    wrong = rewritten | (rows.status == "dropped")
    if not (decided := wrong | kept).any():
        return trust
    odds, signs = 2 * _standard(rows.odds)[decided].to_numpy(), np.where(wrong[decided], 1, -1)

    def cost(parameters: np.ndarray) -> float:
        level, slope = parameters
        fit = log_expit(signs * (level + slope * (odds - odds.mean()))).sum()
        return (RELUCTANCE * (slope - trust) ** 2 + level**2 / 10) / 2 - fit

    return float(minimize(cost, [0, trust], bounds=[(None, None), (0, 1)]).x[1])
