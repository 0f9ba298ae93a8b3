"""Why a label may be wrong, in words that claim no more than the data shows."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset.label_words import in_words
from relook.core.dataset.opinion import Subject
from relook.core.dataset.votes import leading
from relook.core.flags import noise
from relook.core.signals.verdicts import all_verdicts

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment

NOTABLE_BIAS = 0.25  # of the post's votes


def reasons(items: pd.DataFrame, rivals: np.ndarray, assessment: Assessment) -> list[str]:
    """`rivals` are items x labels: those that would take each one's place."""
    snapshot, duplicates, rows = assessment.snapshot, assessment.duplicates, items.row.to_numpy()
    names, values = in_words(snapshot.labels, snapshot.question), snapshot.values
    items = items.assign(seconded=_seconded(assessment, rows, rivals, names))
    if values is not None:
        items["expected"] = leading(assessment.shares[rows], values)
    worded = _of_choice if values is None else _of_rating

    def reason(item: Any) -> str:
        anchoring = f" It is the anchor of {item.followers:,} other posts." * (item.followers > 1)
        if duplicates.copies[item.row]:
            return duplicates.describe(item.row) + anchoring
        words, habit, alike = worded(item, assessment, names)
        if item.bias > NOTABLE_BIAS * item.votes:
            words += habit
        if item.guessed:
            words += " A vote for its label is from an annotator who often guesses."
        if item.twin_label >= 0:
            words += f" A near-duplicate is labelled {names[item.twin_label]}."
        elif item.alike:
            verb = "is" if item.alike == 1 else "are"
            words += (
                f" {item.alike} of its {assessment.nearest.shape[1]} nearest posts {verb} {alike}."
            )
        return words + item.seconded + anchoring

    return [reason(item) for item in items.itertuples()]


def _seconded(
    assessment: Assessment, rows: np.ndarray, rivals: np.ndarray, names: list[str]
) -> np.ndarray:
    """For each row, in words, the trusted second opinions that choose a rival."""
    words, values = np.full(len(rows), "", dtype=object), assessment.snapshot.values
    for opinion in assessment.opinions:
        if opinion.subject == Subject.LABELS and not assessment.weighed(opinion).unused_as:
            chances = assessment.chances(opinion)[rows]
            chosen = rivals & all_verdicts(chances, values)
            agrees = chosen.any(axis=1)
            said = [f" The second opinion “{opinion.name}” chooses {name}." for name in names]
            words[agrees] += np.array(said, dtype=object)[chosen[agrees].argmax(axis=1)]
    return words


def _of_choice(item: Any, assessment: Assessment, names: list[str]) -> tuple[str, str, str]:
    """The votes and the model's view; the annotators' habit; what its nearest posts are."""
    label, rival = names[item.label], names[item.rival]
    support = _support(assessment.duplicates.counts[item.row, item.label], item.votes)
    who = "annotator picks" if item.votes == 1 else "annotators pick"
    return (
        f"{support} {label}, {_models_view(item, assessment, label, rival)}.",
        f" Its {who} {label} more readily than others do.",
        rival,
    )


def _of_rating(item: Any, assessment: Assessment, names: list[str]) -> tuple[str, str, str]:
    label, is_low = names[item.label], item.rival > item.label
    given = assessment.duplicates.counts[item.row].nonzero()[0]
    if item.votes == 1:
        support = f"Its only rating is {label}"
    elif len(given) == 1:
        support = f"All {item.votes} ratings are {label}"
    else:
        ends = f"from {names[given[0]]} to {names[given[-1]]}"
        support = f"Its {item.votes} ratings run {ends} with a median of {label}"
    joint = "and" if item.expected == item.label else "but"
    view = f"{joint} from the text the model expects about {names[item.expected]}"
    if not assessment.skilled:
        view = "and in this dataset the text does not foretell the rating"
    who = "annotator gives" if item.votes == 1 else "annotators give"
    return (
        f"{support}, {view}.",
        f" Its {who} {'lower' if is_low else 'higher'} ratings than others do.",
        f"rated far {'higher' if is_low else 'lower'}",
    )


def _models_view(item: Any, assessment: Assessment, label: str, rival: str) -> str:
    if not assessment.skilled:
        return "and in this dataset the text does not tell the labels apart"
    if item.checked and item.votes > 1:
        expected = assessment.shares[item.row]
        joint = "but" if expected[item.rival] > expected[item.label] else "and"
        share = f"{min(expected[item.rival], 0.99):.0%}"
        return f"{joint} from the text the model expects {share} of annotators to choose {rival}"
    if item.ratio <= 1:
        return f"and it reads like other posts labelled {label}"
    return f"but it reads {'far ' * (item.ratio >= noise.BLATANT)}more like posts labelled {rival}"


def _support(votes: int, total: int) -> str:
    if votes == total:
        return "Its only vote is" if total == 1 else f"All {total} votes are"
    return f"{votes} of {total} votes {'is' if votes == 1 else 'are'}"
