"""What each second opinion adds to a run, for the run to store."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset.opinion import Opinion, Subject
from relook.core.dataset.ratings import at_odds
from relook.core.signals.verdicts import verdicts

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment

QUEUES = {Subject.LABELS: "errors", Subject.IMPLICATIONS: "implications"}


def contributions(assessment: Assessment) -> tuple[list[dict[str, Any]], dict[str, pd.DataFrame]]:
    """Figures for each, and for one on labels the priors and the flags without it."""
    figures, frames = [], {}
    for opinion in assessment.opinions:
        queue, weighed = QUEUES[opinion.subject], assessment.weighed(opinion)
        without = assessment if weighed.unused_as else assessment.without(opinion)
        now, then = (one.items(queue).query("flagged").index for one in (assessment, without))
        figures.append(
            {
                "name": opinion.name,
                "subject": opinion.subject,
                "weight": weighed.weight,
                "unused_as": weighed.unused_as,
                "flags_added": len(now.difference(then)),
                "flags_removed": len(then.difference(now)),
            }
        )
        if opinion.subject == Subject.LABELS:
            flags = without.items(queue).loc[then, ["to_label"]].astype("str").reset_index()
            frames[without_frame("priors", opinion)] = without.beliefs()
            frames[without_frame("flags", opinion)] = flags
            doubt = assessment.doubts[opinion.name]
            figures[-1] |= {"doubt": doubt._asdict()}
            # On posts that were picked for contradicting Relook, any rival would look good.
            if weighed.is_fair:
                figures[-1]["foretold"] = [_hits(one, opinion) for one in (without, assessment)]
    return figures, frames


def without_frame(what: str, opinion: Opinion) -> str:
    return f"{what} without {opinion.name}"


def _hits(assessment: Assessment, opinion: Opinion) -> float:
    """The share of votes on the opinion's posts that are for the likeliest label, or near it."""
    covered = np.isfinite(assessment.chances(opinion) + assessment.priors).all(axis=1)
    votes, values = assessment.examples.votes[covered], assessment.examples.values
    opposed = at_odds(votes.shape[1], values)[verdicts(assessment.priors[covered], values)]
    return float(votes[~opposed].sum() / votes.sum())
